//! A safe wrapper for zlib in a sandbox. Nothing that the C code does can harm its caller.

use std::ffi::{c_int, c_ulong};
use std::time::Duration;

use palisade::sandbox::{Error, Function, Instance, Module, Options, Pointer, Result};

/// `int f(Bytef *output, uLongf *output_len, const Bytef *input, uLong input_len)`
type Transform = Function<(Pointer, Pointer, Pointer, c_ulong), c_int>;

const Z_OK: c_int = 0;

pub struct Zlib {
    instance: Instance,
    compress_bound: Function<(c_ulong,), c_ulong>,
    compress: Transform,
    uncompress: Transform,
}

impl Zlib {
    pub fn new(module: &Module) -> Result<Self> {
        let options = Options::new().memory_limit(256 << 20).time_limit(Duration::from_secs(10));
        Ok(Self {
            instance: Instance::new(module, &options)?,
            compress_bound: module.function("compressBound")?,
            compress: module.function("compress")?,
            uncompress: module.function("uncompress")?,
        })
    }

    pub fn compress(&mut self, data: &[u8]) -> Result<Vec<u8>> {
        let instance = ready(&mut self.instance)?;
        let room = self.compress_bound.call(instance, (data.len() as c_ulong,))?;
        transform(instance, &self.compress, data, room as usize)
    }

    /// Fails if the result would have more than `limit` bytes.
    pub fn decompress(&mut self, data: &[u8], limit: usize) -> Result<Vec<u8>> {
        transform(ready(&mut self.instance)?, &self.uncompress, data, limit)
    }
}

/// After a fault, the guest starts afresh.
fn ready(instance: &mut Instance) -> Result<&mut Instance> {
    if instance.is_stopped() {
        instance.reset()?;
    }
    Ok(instance)
}

fn transform(instance: &mut Instance, function: &Transform, data: &[u8], room: usize) -> Result<Vec<u8>> {
    // One buffer holds the output's length, the input and the output, so that there is only one to free.
    let [input_at, output_at] = [size_of::<c_ulong>(), size_of::<c_ulong>() + data.len()];
    let buffer = instance.allocate(output_at.saturating_add(room))?;
    let [len, input, output] = [0, input_at, output_at].map(|offset| buffer.pointer().plus(offset));
    instance.write(len, room as c_ulong)?;
    instance.bytes_mut(input, data.len())?.copy_from_slice(data);

    let status = function.call(instance, (output, len, input, data.len() as c_ulong))?;

    // The guest is not trusted, and so neither is the length that it reports.
    let written = instance.read::<c_ulong>(len)? as usize;
    let result = instance.buffer(&buffer)?[output_at..].get(..written).filter(|_| status == Z_OK).map(<[u8]>::to_vec);
    instance.free(buffer)?;
    result.ok_or_else(|| Error::host(format!("zlib gives status {status} and {written} bytes")))
}
