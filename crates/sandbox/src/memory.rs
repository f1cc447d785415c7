//! How the host allocates, reads and writes a guest's memory.

use crate::space::Access;
use crate::value::bits_of;
use crate::{Buffer, Error, ErrorKind, Instance, Pointer, Result, Value};

fn bad_pointer(pointer: Pointer, len: usize, kind: &str) -> Error {
    Error::new(ErrorKind::BadPointer, format!("the guest has no {len} {kind} bytes at {:#x}", pointer.address()))
}

impl Instance {
    /// Calls the guest's `malloc`.
    pub fn allocate(&mut self, len: usize) -> Result<Buffer> {
        let pointer: Pointer = self.call("malloc", (len.max(1),))?;
        if pointer.is_null() {
            return Err(Error::new(ErrorKind::OutOfMemory, format!("the guest cannot allocate {len} bytes")));
        }
        self.bytes_mut(pointer, len)?;
        Ok(Buffer { pointer, len, owner: self.state.identity })
    }

    /// Allocates a copy of `bytes`.
    pub fn copy_in(&mut self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.allocate(bytes.len())?;
        self.buffer_mut(&buffer)?.copy_from_slice(bytes);
        Ok(buffer)
    }

    /// Calls the guest's `free`.
    pub fn free(&mut self, buffer: Buffer) -> Result<()> {
        self.call("free", (self.own(&buffer)?,))
    }

    /// What a buffer holds.
    pub fn buffer(&self, buffer: &Buffer) -> Result<&[u8]> {
        self.bytes(self.own(buffer)?, buffer.len)
    }

    /// What a buffer holds, to change.
    pub fn buffer_mut(&mut self, buffer: &Buffer) -> Result<&mut [u8]> {
        self.bytes_mut(self.own(buffer)?, buffer.len)
    }

    fn own(&self, buffer: &Buffer) -> Result<Pointer> {
        let stranger = || Error::usage("the buffer is from another instance, or from before a reset");
        (buffer.owner == self.state.identity).then_some(buffer.pointer).ok_or_else(stranger)
    }

    /// Any bytes that the guest could read. They cannot change while they are borrowed, as the guest cannot run.
    pub fn bytes(&self, pointer: Pointer, len: usize) -> Result<&[u8]> {
        self.space.bytes(pointer.address(), len).ok_or_else(|| bad_pointer(pointer, len, "readable"))
    }

    /// Any bytes that the guest could write.
    pub fn bytes_mut(&mut self, pointer: Pointer, len: usize) -> Result<&mut [u8]> {
        self.space.bytes_mut(pointer.address(), len).ok_or_else(|| bad_pointer(pointer, len, "writable"))
    }

    /// A C string, without its final zero.
    pub fn c_string(&self, pointer: Pointer) -> Result<&[u8]> {
        let bad = || Error::new(ErrorKind::BadPointer, format!("the guest has no string at {:#x}", pointer.address()));
        self.space.c_string(pointer.address()).ok_or_else(bad)
    }

    /// Reads a number or a pointer, at any alignment.
    pub fn read<T: Value>(&self, pointer: Pointer) -> Result<T> {
        self.bytes(pointer, T::BYTES).map(|bytes| T::from_bits(bits_of(bytes)))
    }

    /// Writes a number or a pointer, at any alignment.
    pub fn write<T: Value>(&mut self, pointer: Pointer, value: T) -> Result<()> {
        let bits = value.to_bits(self.space.base()).to_le_bytes();
        self.bytes_mut(pointer, T::BYTES)?.copy_from_slice(&bits[..T::BYTES]);
        Ok(())
    }

    /// The address of an exported function or variable.
    pub fn symbol(&self, name: &str) -> Result<Pointer> {
        self.module.export(name).map(|export| Pointer::at(export.address))
    }

    /// Maps zeroed, writable pages without the guest's help. They count against the memory limit.
    pub fn map(&mut self, len: usize) -> Result<Pointer> {
        let full = |_| Error::new(ErrorKind::OutOfMemory, format!("the guest has no room for {len} more bytes"));
        self.state.heap.map(&mut self.space, len.max(1), Access::Write).map(Pointer::at).map_err(full)
    }
}
