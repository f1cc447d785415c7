//! The functions whose meaning an optimiser may know from their names. One that treats such a call as unknown can
//! prove things, but its counterexamples may not be real.

use palisade_ir::{AttrKind, Intrinsic};

use super::attribute::{Effects, READ, WRITE};

const PREFIXES: &[&str] = &["llvm.", "_", "objc_", "vec_"];

/// Each also stands for its variants with the endings below.
const NAMES: &str = "\
    abort abs access acos acosh aligned_alloc asin asinh atan atan2 atanh atexit atof atoi atol bcmp bcopy bzero cabs \
    calloc cbrt ceil chmod chown clearerr closedir copysign cos cosh ctermid erf execl execle execlp execv execve \
    execvp execvpe exit exp exp10 exp2 expm1 fabs fclose fdim fdopen feof ferror fflush ffs fgetc fgetpos fgets fileno \
    fiprintf flockfile floor fls fma fmax fmaximum_num fmin fminimum_num fmod fopen fork fprintf fputc fputs fread free \
    frexp fscanf fseek fseeko fsetpos fstat fstatvfs ftell ftello ftrylockfile funlockfile fwrite getc getchar getenv \
    getitimer getlogin_r getpwnam gets gettimeofday htonl htons hypot ilogb iprintf isascii isdigit labs lchown ldexp \
    llabs llrint llround log log10 log1p log2 logb lrint lround lstat malloc memalign memccpy memchr memcmp memcpy \
    memmove mempcpy memrchr memset memset_pattern16 memset_pattern4 memset_pattern8 mkdir mktime modf nan nearbyint \
    nextafter nexttoward ntohl ntohs open opendir pclose perror popen posix_memalign pow pread printf putc putchar puts \
    pvalloc pwrite qsort read readlink realloc reallocarray reallocf realpath remainder remove remquo rename rewind \
    rint rmdir round roundeven scalbln scalbn scanf setbuf setitimer setvbuf sin sincos sinh siprintf snprintf sprintf \
    sqrt sscanf stat statvfs stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strlcat \
    strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof \
    strtok strtok_r strtol strtold strtoul strxfrm system tan tanh tgamma times tmpfile toascii trunc uname ungetc \
    unlink unsetenv utime utimes valloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write";

const ENDINGS: &[&str] = &["", "f", "l", "ll", "64", "_unlocked"];

pub fn has_known_meaning(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name);
    let is_mere_event = mere_event(name.as_bytes()).is_some();
    // Of the mangled names, only those of operators and of the standard library are special.
    let is_user_code =
        name.strip_prefix("_Z").is_some_and(|rest| !["n", "d", "St"].iter().any(|it| rest.starts_with(it)));
    let is_listed = |stem: &str| NAMES.split(' ').any(|listed| listed == stem);
    (PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && !is_mere_event && !is_user_code)
        || ENDINGS.iter().any(|ending| name.strip_suffix(ending).is_some_and(is_listed))
}

/// The effects and attributes of an intrinsic that does nothing but be called, which is all that is modelled of calls.
pub fn mere_event(name: &[u8]) -> Option<(Effects, &'static [AttrKind])> {
    use AttrKind::*;
    match Intrinsic::from_name(name)? {
        // Whether memory can be seen at a trap is left open.
        Intrinsic::Trap | Intrinsic::Ubsantrap => {
            Some((Effects { arguments: 0, hidden: WRITE, other: WRITE }, &[NoReturn, NoUnwind]))
        }
        Intrinsic::Sideeffect => {
            Some((Effects { arguments: 0, hidden: READ | WRITE, other: 0 }, &[NoFree, NoUnwind, WillReturn]))
        }
        _ => None,
    }
}
