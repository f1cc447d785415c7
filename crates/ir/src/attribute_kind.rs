//! The attributes that LLVM knows by keyword, one row each.

use crate::keyword_enum;

/// What an attribute carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrShape {
    Flag,
    Int,
    Type,
    Range,
    Ranges,
}

bitflags::bitflags! {
    /// Where an attribute may stand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AttrPositions: u8 {
        const FUNCTION = 1;
        const PARAM = 2;
        const RESULT = 4;
    }
}

macro_rules! attribute_kinds {
    ($($kind:ident = $keyword:literal, $code:literal, $shape:ident, $($position:ident)|+;)*) => {
        keyword_enum! {
            pub enum AttrKind { $($kind = $keyword,)* }
        }

        impl AttrKind {
            /// The attribute's number in bitcode.
            pub const fn code(self) -> u64 {
                match self { $(Self::$kind => $code,)* }
            }

            pub const fn from_code(code: u64) -> Option<Self> {
                match code { $($code => Some(Self::$kind),)* _ => None }
            }

            pub const fn shape(self) -> AttrShape {
                match self { $(Self::$kind => AttrShape::$shape,)* }
            }

            pub fn positions(self) -> AttrPositions {
                match self { $(Self::$kind => $(AttrPositions::$position)|+,)* }
            }
        }
    };
}

attribute_kinds! {
    Alignment = "align", 1, Int, PARAM | RESULT;
    AllocAlign = "allocalign", 80, Flag, PARAM;
    AllocKind = "allockind", 82, Int, FUNCTION;
    AllocPtr = "allocptr", 81, Flag, PARAM;
    AllocSize = "allocsize", 51, Int, FUNCTION;
    AlwaysInline = "alwaysinline", 2, Flag, FUNCTION;
    Builtin = "builtin", 35, Flag, FUNCTION;
    ByRef = "byref", 69, Type, PARAM;
    ByVal = "byval", 3, Type, PARAM;
    Captures = "captures", 102, Int, PARAM;
    Cold = "cold", 36, Flag, FUNCTION;
    Convergent = "convergent", 43, Flag, FUNCTION;
    CoroElideSafe = "coro_elide_safe", 98, Flag, FUNCTION;
    CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", 90, Flag, FUNCTION;
    DeadOnReturn = "dead_on_return", 103, Flag, PARAM;
    DeadOnUnwind = "dead_on_unwind", 91, Flag, PARAM;
    Dereferenceable = "dereferenceable", 41, Int, PARAM | RESULT;
    DereferenceableOrNull = "dereferenceable_or_null", 42, Int, PARAM | RESULT;
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", 78, Flag, FUNCTION;
    ElementType = "elementtype", 77, Type, PARAM;
    FnRetThunkExtern = "fn_ret_thunk_extern", 84, Flag, FUNCTION;
    Hot = "hot", 72, Flag, FUNCTION;
    HybridPatchable = "hybrid_patchable", 95, Flag, FUNCTION;
    ImmArg = "immarg", 60, Flag, PARAM;
    InAlloca = "inalloca", 38, Type, PARAM;
    InReg = "inreg", 5, Flag, PARAM | RESULT;
    Initializes = "initializes", 94, Ranges, PARAM;
    InlineHint = "inlinehint", 4, Flag, FUNCTION;
    JumpTable = "jumptable", 40, Flag, FUNCTION;
    Memory = "memory", 86, Int, FUNCTION;
    MinSize = "minsize", 6, Flag, FUNCTION;
    MustProgress = "mustprogress", 70, Flag, FUNCTION;
    Naked = "naked", 7, Flag, FUNCTION;
    Nest = "nest", 8, Flag, PARAM;
    NoAlias = "noalias", 9, Flag, PARAM | RESULT;
    NoBuiltin = "nobuiltin", 10, Flag, FUNCTION;
    NoCallback = "nocallback", 71, Flag, FUNCTION;
    NoCfCheck = "nocf_check", 56, Flag, FUNCTION;
    NoCreateUndefOrPoison = "nocreateundeforpoison", 105, Flag, FUNCTION;
    NoDivergenceSource = "nodivergencesource", 100, Flag, FUNCTION;
    NoDuplicate = "noduplicate", 12, Flag, FUNCTION;
    NoExt = "noext", 99, Flag, PARAM | RESULT;
    NoFpClass = "nofpclass", 87, Int, PARAM | RESULT;
    NoFree = "nofree", 62, Flag, FUNCTION | PARAM;
    NoImplicitFloat = "noimplicitfloat", 13, Flag, FUNCTION;
    NoInline = "noinline", 14, Flag, FUNCTION;
    NoMerge = "nomerge", 66, Flag, FUNCTION;
    NoProfile = "noprofile", 73, Flag, FUNCTION;
    NoRecurse = "norecurse", 48, Flag, FUNCTION;
    NoRedZone = "noredzone", 16, Flag, FUNCTION;
    NoReturn = "noreturn", 17, Flag, FUNCTION;
    NoSanitizeBounds = "nosanitize_bounds", 79, Flag, FUNCTION;
    NoSanitizeCoverage = "nosanitize_coverage", 76, Flag, FUNCTION;
    NoSync = "nosync", 63, Flag, FUNCTION;
    NoUndef = "noundef", 68, Flag, PARAM | RESULT;
    NoUnwind = "nounwind", 18, Flag, FUNCTION;
    NonLazyBind = "nonlazybind", 15, Flag, FUNCTION;
    NonNull = "nonnull", 39, Flag, PARAM | RESULT;
    NullPointerIsValid = "null_pointer_is_valid", 67, Flag, FUNCTION;
    OptDebug = "optdebug", 88, Flag, FUNCTION;
    OptForFuzzing = "optforfuzzing", 57, Flag, FUNCTION;
    OptNone = "optnone", 37, Flag, FUNCTION;
    OptSize = "optsize", 19, Flag, FUNCTION;
    Preallocated = "preallocated", 65, Type, FUNCTION | PARAM;
    PresplitCoroutine = "presplitcoroutine", 83, Flag, FUNCTION;
    Range = "range", 92, Range, PARAM | RESULT;
    ReadNone = "readnone", 20, Flag, PARAM;
    ReadOnly = "readonly", 21, Flag, PARAM;
    Returned = "returned", 22, Flag, PARAM;
    ReturnsTwice = "returns_twice", 23, Flag, FUNCTION;
    SafeStack = "safestack", 44, Flag, FUNCTION;
    SanitizeAddress = "sanitize_address", 30, Flag, FUNCTION;
    SanitizeAllocToken = "sanitize_alloc_token", 104, Flag, FUNCTION;
    SanitizeHwAddress = "sanitize_hwaddress", 55, Flag, FUNCTION;
    SanitizeMemTag = "sanitize_memtag", 64, Flag, FUNCTION;
    SanitizeMemory = "sanitize_memory", 32, Flag, FUNCTION;
    SanitizeNumericalStability = "sanitize_numerical_stability", 93, Flag, FUNCTION;
    SanitizeRealtime = "sanitize_realtime", 96, Flag, FUNCTION;
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", 97, Flag, FUNCTION;
    SanitizeThread = "sanitize_thread", 31, Flag, FUNCTION;
    SanitizeType = "sanitize_type", 101, Flag, FUNCTION;
    ShadowCallStack = "shadowcallstack", 58, Flag, FUNCTION;
    SignExt = "signext", 24, Flag, PARAM | RESULT;
    SkipProfile = "skipprofile", 85, Flag, FUNCTION;
    Speculatable = "speculatable", 53, Flag, FUNCTION;
    SpeculativeLoadHardening = "speculative_load_hardening", 59, Flag, FUNCTION;
    Ssp = "ssp", 26, Flag, FUNCTION;
    SspReq = "sspreq", 27, Flag, FUNCTION;
    SspStrong = "sspstrong", 28, Flag, FUNCTION;
    StackAlignment = "alignstack", 25, Int, FUNCTION | PARAM | RESULT;
    StrictFp = "strictfp", 54, Flag, FUNCTION;
    StructRet = "sret", 29, Type, PARAM;
    SwiftAsync = "swiftasync", 75, Flag, PARAM;
    SwiftError = "swifterror", 47, Flag, PARAM;
    SwiftSelf = "swiftself", 46, Flag, PARAM;
    UwTable = "uwtable", 33, Int, FUNCTION;
    VScaleRange = "vscale_range", 74, Int, FUNCTION;
    WillReturn = "willreturn", 61, Flag, FUNCTION;
    Writable = "writable", 89, Flag, PARAM;
    WriteOnly = "writeonly", 52, Flag, PARAM;
    ZeroExt = "zeroext", 34, Flag, PARAM | RESULT;
}
