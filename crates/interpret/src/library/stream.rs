//! File descriptors, and the streams over them.
//!
//! A `FILE` is a zeroed object that only stands for its stream. The host's own streams are not buffered here.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::Library;
use super::errno::{EBADF, ESPIPE, error};
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request};
use crate::stop::{Result, Stop};
use crate::word::Pointer;

const FILE_BYTES: u64 = 216;
const BUFFER_BYTES: usize = 4096;
const SIGPIPE: u8 = 13;

pub enum Device {
    Input,
    Output,
    Errors,
    File(File),
}

#[derive(Default)]
pub struct Stream {
    pub descriptor: i32,
    /// Read from the device or pushed back, and not yet given to the program.
    pub unread: VecDeque<u8>,
    unwritten: Vec<u8>,
    pub is_at_end: bool,
    pub has_failed: bool,
}

impl Stream {
    pub fn over(descriptor: i32) -> Self {
        Self { descriptor, ..Self::default() }
    }
}

pub struct Files {
    devices: Vec<Option<Device>>,
    /// By the address of the `FILE`.
    streams: BTreeMap<u64, Stream>,
    standard: [Option<Pointer>; 3],
}

impl Default for Files {
    fn default() -> Self {
        let devices = vec![Some(Device::Input), Some(Device::Output), Some(Device::Errors)];
        Self { devices, streams: BTreeMap::new(), standard: [None; 3] }
    }
}

impl Files {
    /// Returns the lowest descriptor that is free.
    pub fn open(&mut self, file: File) -> i32 {
        let descriptor = self.devices.iter().position(Option::is_none).unwrap_or_else(|| {
            self.devices.push(None);
            self.devices.len() - 1
        });
        self.devices[descriptor] = Some(Device::File(file));
        descriptor as i32
    }

    pub fn close(&mut self, descriptor: i32) -> io::Result<()> {
        self.device(descriptor)?;
        self.devices[descriptor as usize] = None;
        Ok(())
    }

    pub fn device(&mut self, descriptor: i32) -> io::Result<&mut Device> {
        self.devices.get_mut(descriptor as usize).and_then(Option::as_mut).ok_or_else(|| error(EBADF))
    }

    pub fn seek(&mut self, descriptor: i32, position: SeekFrom) -> io::Result<u64> {
        if let Device::File(file) = self.device(descriptor)? { file.seek(position) } else { Err(error(ESPIPE)) }
    }

    fn stream(&mut self, address: u64) -> &mut Stream {
        self.streams.get_mut(&address).expect("every live `FILE` has a stream")
    }
}

impl Library<'_> {
    pub(super) fn read(&mut self, descriptor: i32, buffer: &mut [u8]) -> io::Result<usize> {
        match self.files.device(descriptor)? {
            // A prompt should be seen before the program waits.
            Device::Input => self.host.output.flush().and_then(|()| self.host.input.read(buffer)),
            Device::File(file) => file.read(buffer),
            _ => Err(error(EBADF)),
        }
    }

    fn write(&mut self, descriptor: i32, bytes: &[u8]) -> io::Result<()> {
        match self.files.device(descriptor)? {
            Device::Input => Err(error(EBADF)),
            Device::Output => self.host.output.write_all(bytes),
            Device::Errors => self.host.errors.write_all(bytes),
            Device::File(file) => file.write_all(bytes),
        }
    }

    /// Brings the device to where the program thinks it is.
    fn settle(&mut self, address: u64) -> io::Result<()> {
        let stream = self.files.stream(address);
        let (descriptor, unread) = (stream.descriptor, stream.unread.len());
        let unwritten = std::mem::take(&mut stream.unwritten);
        if unread != 0 && self.files.seek(descriptor, SeekFrom::Current(-(unread as i64))).is_ok() {
            self.files.stream(address).unread.clear();
        }
        match self.files.device(descriptor)? {
            Device::Output => self.host.output.flush(),
            Device::File(file) => file.write_all(&unwritten),
            _ => Ok(()),
        }
    }

    pub fn flush_all(&mut self) -> io::Result<()> {
        let addresses = Vec::from_iter(self.files.streams.keys().copied());
        let results = Vec::from_iter(addresses.into_iter().map(|address| self.settle(address)));
        results.into_iter().chain([self.host.output.flush(), self.host.errors.flush()]).collect()
    }
}

impl Machine<'_> {
    pub(super) fn open_stream(&mut self, descriptor: i32) -> Result<Pointer> {
        let request = Request::anonymous(Kind::Heap(Allocator::Stream), FILE_BYTES);
        let file = self.memory.require(Request { site: (!self.frames.is_empty()).then(|| self.site()), ..request })?;
        self.library.files.streams.insert(file.address, Stream::over(descriptor));
        Ok(file)
    }

    /// Leaves the `FILE` itself as it is.
    pub(super) fn close_device(&mut self, file: Pointer) -> Result<io::Result<()>> {
        let descriptor = self.stream(file)?.descriptor;
        Ok(self.library.settle(file.address).and(self.library.files.close(descriptor)))
    }

    pub(super) fn free_stream(&mut self, file: Pointer) -> Result<()> {
        self.library.files.streams.remove(&file.address);
        self.free(file, Allocator::Stream)
    }

    pub(super) fn stream(&mut self, file: Pointer) -> Result<&mut Stream> {
        self.memory.heap_block(file, Allocator::Stream)?;
        Ok(self.library.files.stream(file.address))
    }

    pub(super) fn standard_stream(&mut self, descriptor: usize) -> Result<Pointer> {
        let known = self.library.files.standard[descriptor];
        let file = known.map_or_else(|| self.open_stream(descriptor as i32), Ok)?;
        Ok(*self.library.files.standard[descriptor].insert(file))
    }

    /// `stdin`, `stdout` or `stderr`.
    pub(super) fn standard_variable(&mut self, descriptor: usize) -> Result<Pointer> {
        let file = self.standard_stream(descriptor)?;
        self.own_object(format!("stream {descriptor}"), 8, |machine, at| machine.memory.set_pointer(at, file))
    }

    /// Whether it worked.
    pub(super) fn flush_stream(&mut self, file: Pointer) -> Result<bool> {
        self.stream(file)?;
        let result = self.library.settle(file.address);
        let worked = self.check_output(result)?;
        self.stream(file)?.has_failed |= !worked;
        Ok(worked)
    }

    /// Whether it worked.
    pub(super) fn write_stream(&mut self, file: Pointer, bytes: &[u8]) -> Result<bool> {
        let descriptor = self.stream(file)?.descriptor;
        if !matches!(self.library.files.device(descriptor), Ok(Device::File(_))) {
            let worked = self.write_descriptor(descriptor, bytes)?;
            self.stream(file)?.has_failed |= !worked;
            return Ok(worked);
        }
        let stream = self.stream(file)?;
        // The first bytes go out at once, to show whether the file can be written at all.
        let is_first = stream.unwritten.capacity() == 0;
        stream.unwritten.extend(bytes);
        if !is_first && stream.unwritten.len() < BUFFER_BYTES {
            return Ok(true);
        }
        let worked = self.flush_stream(file)?;
        self.stream(file)?.unwritten.reserve(usize::from(worked));
        Ok(worked)
    }

    /// Whether it worked.
    pub(super) fn write_descriptor(&mut self, descriptor: i32, bytes: &[u8]) -> Result<bool> {
        let result = self.library.write(descriptor, bytes);
        self.check_output(result)
    }

    fn check_output(&mut self, result: io::Result<()>) -> Result<bool> {
        if result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return Err(Box::new(Stop::Exit(128 + i32::from(SIGPIPE))));
        }
        self.or_fail(result.map(|()| true), false)
    }

    /// The byte that will be read after `ahead` others.
    pub(super) fn peek_stream(&mut self, file: Pointer, ahead: usize) -> Result<Option<u8>> {
        loop {
            let stream = self.stream(file)?;
            if stream.unread.len() > ahead || stream.is_at_end {
                return Ok(stream.unread.get(ahead).copied());
            }
            let (descriptor, mut buffer) = (stream.descriptor, [0; BUFFER_BYTES]);
            if !stream.unwritten.is_empty() {
                self.flush_stream(file)?;
            }
            let count = self.library.read(descriptor, &mut buffer);
            let count = self.or_fail(count.map(Some), None)?;
            let stream = self.stream(file)?;
            let Some(count) = count else {
                stream.has_failed = true;
                return Ok(None);
            };
            stream.is_at_end = count == 0;
            stream.unread.extend(&buffer[..count]);
        }
    }

    pub(super) fn read_byte(&mut self, file: Pointer) -> Result<Option<u8>> {
        self.peek_stream(file, 0)?;
        Ok(self.stream(file)?.unread.pop_front())
    }
}
