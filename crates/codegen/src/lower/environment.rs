//! The intrinsics that reach a thread's surroundings: its floating-point state, named registers and run-time libraries.

use palisade_ir::{Call, Intrinsic, Metadata};

use super::*;
use crate::assembly::{Constraint, Dialect, Statement, Wrapping};
use crate::isa::Environment;

/// Room for any C library's `femode_t`.
const MODE_BYTES: u64 = 16;
/// `FE_DFL_MODE`
const DEFAULT_MODE: i64 = -1;

/// Each is also the intrinsic whose name has `objc.` in place of `objc_`.
#[rustfmt::skip]
const OBJECTIVE_C_ROUTINES: &[&str] = &[
    "objc_autorelease", "objc_autoreleasePoolPop", "objc_autoreleasePoolPush", "objc_autoreleaseReturnValue",
    "objc_claimAutoreleasedReturnValue", "objc_copyWeak", "objc_destroyWeak", "objc_initWeak", "objc_loadWeak",
    "objc_loadWeakRetained", "objc_moveWeak", "objc_release", "objc_retain", "objc_retainAutorelease",
    "objc_retainAutoreleaseReturnValue", "objc_retainAutoreleasedReturnValue", "objc_retainBlock",
    "objc_retain_autorelease", "objc_retainedObject", "objc_storeStrong", "objc_storeWeak", "objc_sync_enter",
    "objc_sync_exit", "objc_unretainedObject", "objc_unretainedPointer", "objc_unsafeClaimAutoreleasedReturnValue",
];

impl Lowerer<'_> {
    /// `None` for any other intrinsic, and for one that the target lacks.
    pub(super) fn environment(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Lowered]) -> Option<Lowered> {
        use Intrinsic::*;
        let parts: Parts = args.iter().flat_map(|arg| arg.parts.first().copied()).collect();
        match intrinsic {
            SetRounding => _ = self.primitive(Primitive::SetRoundingMode, Ty::Void, &parts)?,
            GetFpenv => {
                let state = self.temporary(ty);
                self.primitive(Primitive::Environment(Environment::Save(self.int_bits(ty))), Ty::Void, &[state])?;
                return Some(self.load_plain(ty, state));
            }
            SetFpenv => {
                let (state, load) = (self.in_memory(&args[0]), Environment::Load(self.int_bits(args[0].ty)));
                self.primitive(Primitive::Environment(load), Ty::Void, &[state])?;
            }
            ResetFpenv => _ = self.primitive(Primitive::Environment(Environment::Reset), Ty::Void, &[])?,
            GetFpmode => {
                let mode = self.mode_area(ty);
                self.runtime_call("fegetmode", Type::VOID, std::slice::from_ref(&mode));
                return Some(self.load_plain(ty, mode.parts[0]));
            }
            SetFpmode => {
                let mode = self.mode_area(args[0].ty);
                self.store_plain(&args[0], mode.parts[0]);
                self.runtime_call("fesetmode", Type::VOID, &[mode]);
            }
            ResetFpmode => {
                let mode = self.int(Type::PTR, DEFAULT_MODE);
                self.runtime_call("fesetmode", Type::VOID, &[mode]);
            }
            InitTrampoline => _ = self.primitive(Primitive::Trampoline, Ty::Void, &parts)?,
            Stackprotector => self.store_plain(&args[0], parts[1]),
            // What a function overwrites, its prologue saves. Asking for a frame pointer saves that one too.
            EhUnwindInit => {
                let traits = &mut self.b.tables.traits;
                let clobbers = traits.preserved - crate::RegSet::of(&self.isa.frame_regs());
                traits.needs_frame_pointer = true;
                self.b.statement(self.isa.statement_op(false), &[], Statement { clobbers, ..Statement::default() });
            }
            _ if !intrinsic.name().starts_with("objc.") => return None,
            _ => {
                let routine = intrinsic.name().replace('.', "_");
                let routine = OBJECTIVE_C_ROUTINES.iter().find(|&&known| known == routine)?;
                return Some(self.runtime_call(routine, ty, args));
            }
        }
        Some(Lowered::void())
    }

    fn mode_area(&mut self, ty: Type) -> Lowered {
        let area = self.temporary(self.module.types.array(Type::I8, self.size_of(ty).max(MODE_BYTES)));
        Lowered::one(Type::PTR, area)
    }

    /// The intrinsics whose first argument is a name. `None` for any other, and for a name that cannot be used.
    pub(super) fn named(&mut self, intrinsic: Intrinsic, ty: Type, call: Call<'_>) -> Option<Lowered> {
        use Intrinsic::*;
        if intrinsic == RelocNone {
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
            let name = self.word_of(call.arguments[0]).filter(|name| name.iter().all(is_plain))?;
            let text = [b".reloc ., BFD_RELOC_NONE, \"", name, b"\""].concat();
            let chunks = self.isa.translate(&text, Dialect::Default, &Wrapping::default());
            self.b.statement(self.isa.statement_op(false), &[], Statement { chunks, ..Statement::default() });
            return Some(Lowered::void());
        }
        let first = *self.metadata_of(call.arguments[0])?.operands().first()?;
        let Metadata::String(name) = self.module.metadata[first?] else { return None };
        // The allocator may use any other register, so its content would mean nothing.
        let Constraint::Regs(&[reg]) = self.isa.constraint(&[b"{", &self.module.names[name], b"}"].concat())? else {
            return None;
        };
        let [stack_pointer, frame_pointer] = self.isa.frame_regs();
        let content = match intrinsic {
            ReadRegister | ReadVolatileRegister if reg == stack_pointer => self.stack_pointer(),
            ReadRegister | ReadVolatileRegister if reg == frame_pointer => self.frame_pointer(0),
            WriteRegister if reg == stack_pointer => {
                let address = self.value(call.arguments[1]).ok().filter(|value| value.ty == self.word_type())?;
                self.set_stack_pointer(address.parts[0]);
                return Some(Lowered::void());
            }
            _ => return None,
        };
        let content = Lowered::one(self.word_type(), content);
        Some(self.resize(ty, &content, false))
    }
}
