//! A guest's open files. Its descriptors are indices into a table of its own, and never the host's.

use std::fs::File;
use std::io::IoSlice;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags, RawDir, SeekFrom};
use rustix::io::Errno;

use super::{PERMISSIONS, Result, System};
use crate::Options;
use crate::value::bits_of;

/// Each is one of the host's too.
const MOST_DESCRIPTORS: usize = 256;
/// A read into several buffers, or a copy between files, moves at most this much.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Descriptor {
    pub file: Arc<File>,
    pub origin: Origin,
}

/// A standard stream allows only its own use, whatever the host's descriptor would. So a guest cannot touch what a log
/// already holds, or start a path from a stream that is a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Input,
    Output,
    /// It was opened under a granted folder.
    Granted,
}

pub struct Files {
    open: Vec<Option<Descriptor>>,
    /// The permissions that new files do not get. The host's own mask applies too.
    mask: u32,
}

impl Files {
    pub fn new(options: &Options) -> Self {
        let streams = options.streams.iter().cloned().zip([Origin::Input, Origin::Output, Origin::Output]);
        Self { open: streams.map(|(file, origin)| file.map(|file| Descriptor { file, origin })).collect(), mask: 0o022 }
    }

    pub(super) fn replace_mask(&mut self, mask: usize) -> usize {
        std::mem::replace(&mut self.mask, mask as u32 & PERMISSIONS) as usize
    }

    pub(super) fn mode_of_new_file(&self, wanted: usize) -> u32 {
        wanted as u32 & PERMISSIONS & !self.mask
    }

    pub(super) fn get(&self, number: usize) -> Result<&Descriptor> {
        self.open.get(number as u32 as usize).and_then(Option::as_ref).ok_or(Errno::BADF)
    }

    pub(super) fn first_free(&self, lowest: usize) -> Result {
        (lowest..MOST_DESCRIPTORS).find(|&number| self.get(number).is_err()).ok_or(Errno::MFILE)
    }

    pub(super) fn set(&mut self, number: usize, descriptor: Descriptor) -> Result {
        if number >= MOST_DESCRIPTORS {
            return Err(Errno::BADF);
        }
        self.open.resize(self.open.len().max(number + 1), None);
        self.open[number] = Some(descriptor);
        Ok(number)
    }

    pub(super) fn copy_to(&mut self, old: usize, new: usize) -> Result {
        self.set(new, self.get(old)?.clone())
    }

    pub(super) fn close(&mut self, number: usize) -> Result {
        self.open.get_mut(number as u32 as usize).and_then(Option::take).map(|_| 0).ok_or(Errno::BADF)
    }
}

impl System<'_> {
    pub(super) fn file(&self, number: usize) -> Result<&Arc<File>> {
        self.instance.state.files.get(number).map(|descriptor| &descriptor.file)
    }

    /// A file that is granted, or else this kind of stream.
    fn file_or_stream(&self, number: usize, stream: Origin) -> Result<&Arc<File>> {
        let Descriptor { file, origin } = self.instance.state.files.get(number)?;
        if [Origin::Granted, stream].contains(origin) { Ok(file) } else { Err(Errno::BADF) }
    }

    pub(super) fn granted_file(&self, number: usize) -> Result<&Arc<File>> {
        let Descriptor { file, origin } = self.instance.state.files.get(number)?;
        if *origin == Origin::Granted { Ok(file) } else { Err(Errno::ACCESS) }
    }

    fn is_output(&self, number: usize) -> Result<bool> {
        Ok(self.instance.state.files.get(number)?.origin == Origin::Output)
    }

    pub(super) fn read(&mut self, number: usize, buffers: &[[usize; 2]], offset: Option<u64>) -> Result {
        let file = self.file_or_stream(number, Origin::Input)?.clone();
        if let &[[pointer, len]] = buffers {
            let buffer = self.bytes_mut(pointer, len)?;
            return match offset {
                Some(offset) => rustix::io::pread(&file, buffer, offset),
                None => rustix::io::read(&file, buffer),
            };
        }
        // The buffers may overlap, so they cannot all be borrowed at once.
        let mut total = 0usize;
        for &[pointer, len] in buffers {
            total = total.saturating_add(self.bytes_mut(pointer, len)?.len());
        }
        let mut bytes = Vec::with_capacity(total.min(PIECE_BYTES));
        let count = rustix::io::read(&file, rustix::buffer::spare_capacity(&mut bytes))?;
        let mut rest = &bytes[..];
        for &[pointer, len] in buffers {
            self.put(pointer, rest.split_off(..len.min(rest.len())).unwrap_or_default())?;
        }
        Ok(count)
    }

    pub(super) fn write(&mut self, number: usize, buffers: &[[usize; 2]], offset: Option<u64>) -> Result {
        let slices = buffers.iter().map(|&[pointer, len]| self.bytes(pointer, len).map(IoSlice::new));
        let (file, slices) = (self.file_or_stream(number, Origin::Output)?, slices.collect::<Result<Vec<_>>>()?);
        match offset {
            Some(_) if self.is_output(number)? => Err(Errno::SPIPE),
            Some(offset) => rustix::io::pwrite(file, &slices[0], offset),
            None => rustix::io::writev(file, &slices),
        }
    }

    /// `place` is null, or points at the offset to read from.
    pub(super) fn send(&mut self, to: usize, from: usize, place: usize, len: usize) -> Result {
        let mut offset = (place != 0).then(|| self.bytes_mut(place, 8).map(|bytes| bits_of(bytes))).transpose()?;
        let (to, from) = (self.file_or_stream(to, Origin::Output)?, self.file_or_stream(from, Origin::Input)?);
        let count = rustix::fs::sendfile(to, from, offset.as_mut(), len.min(PIECE_BYTES))?;
        offset.map(|offset| self.put(place, &offset.to_le_bytes())).transpose().map(|_| count)
    }

    pub(super) fn set_file_mode(&self, number: usize, mode: usize) -> Result {
        rustix::fs::fchmod(self.granted_file(number)?, Mode::from_raw_mode(mode as u32 & PERMISSIONS)).map(|()| 0)
    }

    pub(super) fn seek(&self, number: usize, distance: i64, whence: usize) -> Result<u64> {
        let position = match whence as i32 {
            libc::SEEK_SET => SeekFrom::Start(distance as u64),
            libc::SEEK_CUR => SeekFrom::Current(distance),
            libc::SEEK_END => SeekFrom::End(distance),
            _ => return Err(Errno::INVAL),
        };
        if self.is_output(number)? && position != SeekFrom::Current(0) {
            return Err(Errno::SPIPE);
        }
        rustix::fs::seek(self.file(number)?, position)
    }

    pub(super) fn control(&mut self, number: usize, command: usize, argument: usize) -> Result {
        let file = self.file(number)?;
        match command as i32 {
            libc::F_GETFL => rustix::fs::fcntl_getfl(file).map(|flags| flags.bits() as usize),
            libc::F_SETFL => {
                let flags = OFlags::from_bits_truncate(argument as u32) & (OFlags::APPEND | OFlags::NONBLOCK);
                rustix::fs::fcntl_setfl(self.granted_file(number)?, flags).map(|()| 0)
            }
            // A guest cannot start a program, so closing on `exec` means nothing to it.
            libc::F_GETFD | libc::F_SETFD => Ok(0),
            libc::F_DUPFD | libc::F_DUPFD_CLOEXEC => {
                let new = self.files().first_free(argument)?;
                self.files().copy_to(number, new)
            }
            _ => Err(Errno::INVAL),
        }
    }

    /// The one request of `ioctl`. It is how a C library tells a terminal.
    pub(super) fn window_size(&mut self, number: usize, request: usize, pointer: usize) -> Result {
        let file = self.file(number)?;
        if request != libc::TIOCGWINSZ as usize {
            return Err(Errno::NOTTY);
        }
        let size = rustix::termios::tcgetwinsize(file)?;
        self.put(
            pointer,
            [size.ws_row, size.ws_col, size.ws_xpixel, size.ws_ypixel].map(u16::to_le_bytes).as_flattened(),
        )
    }

    /// Writes `linux_dirent64` records. They take the same room as the kernel's, so all that it gave will fit.
    pub(super) fn list(&mut self, number: usize, pointer: usize, len: usize) -> Result {
        let len = self.bytes_mut(pointer, len)?.len();
        let (mut buffer, mut records) = (Vec::with_capacity(len.min(1 << 16)), Vec::new());
        let mut entries = RawDir::new(self.granted_file(number)?, buffer.spare_capacity_mut());
        while let Some(entry) = entries.next().transpose()? {
            let name = entry.file_name().to_bytes_with_nul();
            let (start, record_bytes) = (records.len(), (19 + name.len()).next_multiple_of(8));
            // A record's type is the type in a mode, shifted down. An unknown one is 0.
            let kind = (entry.file_type().as_raw_mode() >> 12) as u8 % 15;
            records.extend([entry.ino(), entry.next_entry_cookie()].map(u64::to_le_bytes).as_flattened());
            records.extend((record_bytes as u16).to_le_bytes().iter().chain(&[kind]).chain(name));
            records.resize(start + record_bytes, 0);
            if entries.is_buffer_empty() {
                break;
            }
        }
        self.put(pointer, &records).map(|_| records.len())
    }
}
