//! The keywords that stand for numbers and flags. The reader and the printer share these rows.

use palisade_ir::{Flags, SanitizerFlags};

pub type Rows<T> = &'static [(&'static str, T)];

pub fn value_of<T: Copy>(rows: Rows<T>, word: &[u8]) -> Option<T> {
    rows.iter().find(|row| row.0.as_bytes() == word).map(|row| row.1)
}

pub fn keyword_of<T: PartialEq>(rows: Rows<T>, value: T) -> Option<&'static str> {
    rows.iter().find(|row| row.1 == value).map(|row| row.0)
}

macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident: $ty:ty { $($keyword:ident $value:expr,)* })*) => {$(
        $(#[$doc])*
        pub const $name: Rows<$ty> = &[$((stringify!($keyword), $value),)*];
    )*};
}

rows! {
    CONVENTIONS: u16 {
        ccc 0, fastcc 8, coldcc 9, ghccc 10, anyregcc 13, preserve_mostcc 14, preserve_allcc 15, swiftcc 16,
        cxx_fast_tlscc 17, tailcc 18, cfguard_checkcc 19, swifttailcc 20, preserve_nonecc 21, x86_stdcallcc 64,
        x86_fastcallcc 65, arm_apcscc 66, arm_aapcscc 67, arm_aapcs_vfpcc 68, msp430_intrcc 69, x86_thiscallcc 70,
        ptx_kernel 71, ptx_device 72, spir_func 75, spir_kernel 76, intel_ocl_bicc 77, x86_64_sysvcc 78, win64cc 79,
        x86_vectorcallcc 80, hhvmcc 81, hhvm_ccc 82, x86_intrcc 83, avr_intrcc 84, avr_signalcc 85, amdgpu_vs 87,
        amdgpu_gs 88, amdgpu_ps 89, amdgpu_cs 90, amdgpu_kernel 91, x86_regcallcc 92, amdgpu_hs 93, amdgpu_ls 95,
        amdgpu_es 96, aarch64_vector_pcs 97, aarch64_sve_vector_pcs 98, amdgpu_gfx 100,
        aarch64_sme_preservemost_from_x0 102, aarch64_sme_preservemost_from_x2 103, amdgpu_cs_chain 104,
        amdgpu_cs_chain_preserve 105, m68k_rtdcc 106, graalcc 107, riscv_vector_cc 110,
        aarch64_sme_preservemost_from_x1 111, amdgpu_gfx_whole_wave 124, cheriot_compartmentcallcc 125,
        cheriot_compartmentcalleecc 126, cheriot_librarycallcc 127,
    }

    /// In the order of printing. A keyword for several flags precedes its parts.
    FLAGS: Flags {
        inbounds Flags::INBOUNDS.union(Flags::NUSW), nusw Flags::NUSW, nuw Flags::NUW, nsw Flags::NSW,
        exact Flags::EXACT, disjoint Flags::DISJOINT, nneg Flags::NNEG, samesign Flags::SAMESIGN, fast Flags::FAST,
        reassoc Flags::REASSOC, nnan Flags::NNAN, ninf Flags::NINF, nsz Flags::NSZ, arcp Flags::ARCP,
        contract Flags::CONTRACT, afn Flags::AFN,
    }

    SANITIZERS: SanitizerFlags {
        no_sanitize_address SanitizerFlags::NO_ADDRESS, no_sanitize_hwaddress SanitizerFlags::NO_HWADDRESS,
        sanitize_memtag SanitizerFlags::MEMTAG, sanitize_address_dyninit SanitizerFlags::ADDRESS_DYNINIT,
    }

    MEMORY_ACCESSES: u64 { none 0, read 1, write 2, readwrite 3, }

    /// Where the two bits of each location are in the number of `memory(...)`.
    MEMORY_LOCATIONS: u32 { argmem 0, inaccessiblemem 2, errnomem 4, target_mem0 8, target_mem1 10, }

    /// A keyword for several bits precedes its parts, here and below.
    CAPTURES: u64 { address 3, address_is_null 1, provenance 12, read_provenance 4, }

    FLOAT_CLASSES: u64 {
        all 0x3ff, nan 0x3, snan 0x1, qnan 0x2, inf 0x204, ninf 0x4, pinf 0x200, zero 0x60, nzero 0x20, pzero 0x40,
        sub 0x90, nsub 0x10, psub 0x80, norm 0x108, nnorm 0x8, pnorm 0x100,
    }

    ALLOC_KINDS: u64 { alloc 1, realloc 2, free 4, uninitialized 8, zeroed 16, aligned 32, }
}

/// Where the access to all memory that has no keyword is in the number of `memory(...)`.
pub const OTHER_MEMORY_SHIFT: u32 = 6;

/// An access times this is that access to every location.
pub const EVERY_LOCATION: u64 = 0x555;

/// The low half of the number of `allocsize(...)`, if it has one argument.
pub const NO_ELEMENT_COUNT: u32 = u32::MAX;
