// How the unwinder finds the index for an address of code.

#include <stdint.h>

typedef uintptr_t _Unwind_Ptr;

#ifdef __cplusplus
extern "C"
#endif
_Unwind_Ptr dl_unwind_find_exidx(_Unwind_Ptr address, int *count);
