// How the unwinder finds the frames of code that the host has added. It takes this for a C library that has
// `_dl_find_object`, and so looks for that function and asks it first.

#include <dlfcn.h>

#define DLFO_STRUCT_HAS_EH_DBASE 0
#define DLFO_EH_SEGMENT_TYPE PT_GNU_EH_FRAME
#define _dl_find_object __palisade_find_added_frames
#define dlsym(handle, name) ((void *)_dl_find_object)

struct dl_find_object {
    void *dlfo_map_start, *dlfo_map_end, *dlfo_eh_frame;
};

#ifdef __cplusplus
extern "C"
#endif
int _dl_find_object(void *address, struct dl_find_object *found);
