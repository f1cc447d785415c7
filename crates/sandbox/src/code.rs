//! Adds code to a live instance, and patches constants in it. Both go through the validator.
//!
//! The guest cannot run meanwhile, and if a page is left writable by a failure, it never runs again.

use palisade_validate::layout::FIRST_CODE;

use crate::space::{Access, pages_of};
use crate::switch::MACHINE;
use crate::{Error, ErrorKind, Instance, Pointer, Result};

const CODE_ALIGN: u32 = 16;

impl Instance {
    /// Where the next [`add_code`](Self::add_code) will put its code. It is a multiple of 16.
    pub fn next_code_address(&self) -> Pointer {
        Pointer::at(self.state.room.code.start)
    }

    /// Validates machine code for [`next_code_address`](Self::next_code_address), and puts it there until the next
    /// reset. It may branch to all the code that the instance already has. A callback may call this.
    pub fn add_code(&mut self, code: &[u8]) -> Result<Pointer> {
        let address = self.state.room.code.start;
        if code.len() > self.state.room.code.len() {
            return Err(Error::new(ErrorKind::OutOfMemory, "the sandbox has no room for more code"));
        }
        let accepted = MACHINE.validate_among(code, address, &|target| self.space.is_target(target))?;
        self.state.lasting.allow_for(&accepted);
        self.write_code(address, code, &accepted.targets)?;
        self.state.room.code.start = (address + code.len() as u32).next_multiple_of(CODE_ALIGN);
        Ok(Pointer::at(address))
    }

    /// Maps zeroed, writable pages for added code to use, until the next reset. They have a room of their own, of
    /// 64 MiB (16 on ARM), so the guest cannot use it up and the memory limit does not count them.
    pub fn add_data(&mut self, len: usize) -> Result<Pointer> {
        let free = &mut self.state.room.data;
        if len.max(1) > free.len() {
            return Err(Error::new(ErrorKind::OutOfMemory, "the sandbox has no room for more data"));
        }
        let pages = pages_of(free.start..free.start + len.max(1) as u32);
        self.space.protect(pages.clone(), Access::Write).map_err(|error| Error::io("map data", error))?;
        free.start = pages.end;
        Ok(Pointer::at(pages.start))
    }

    /// Replaces code with the same code but for its constants. `at` must be a branch target, and `code` whole
    /// instructions. Other instances of the module do not change.
    ///
    /// On ARM, data bundles and the immediates of `movw`, `movt`, `mov`, `mvn` and `orr` may differ. On x86-64, the
    /// immediate of a `mov` to a register of 16 bits or more may.
    pub fn patch_code(&mut self, at: Pointer, code: &[u8]) -> Result<()> {
        let address = at.address();
        let is_code = self.space.allows(address, code.len(), |access| access == Access::Execute);
        if address < FIRST_CODE || !is_code || !self.space.is_target(address) {
            return Err(Error::new(ErrorKind::BadPointer, "a patch must start at a branch target, and lie in code"));
        }
        MACHINE.validate_patch(self.bytes(at, code.len())?, code, address)?;
        self.write_code(address, code, &[])
    }

    fn write_code(&mut self, address: u32, code: &[u8], targets: &[u8]) -> Result<()> {
        if code.is_empty() {
            return Ok(());
        }
        let was_stopped = std::mem::replace(&mut self.state.is_stopped, true);
        if was_stopped {
            return Err(Error::stopped());
        }
        let failed = |error| Error::io("write code", error);
        let pages = pages_of(address..address + code.len() as u32);
        let used = self.space.regions_in(pages.clone()).last();
        let fresh = used.map_or(pages.start, |(region, _)| region.end.min(pages.end))..pages.end;
        if !targets.is_empty() {
            self.space.write_targets(address, targets).map_err(failed)?;
        }
        self.space.protect(pages.clone(), Access::Write).map_err(failed)?;
        self.bytes_mut(Pointer::at(fresh.start), fresh.len())?.as_chunks_mut().0.fill(MACHINE.fill());
        self.bytes_mut(Pointer::at(address), code.len())?.copy_from_slice(code);
        self.space.protect(pages, Access::Execute).map_err(failed)?;
        self.state.is_stopped = false;
        Ok(())
    }
}
