// C++ names the module by this symbol when it registers a destructor.

__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;
