//! Says which parts of the build start with a no-op.

use dependency::{has_nop, sum};

fn main() {
    assert_eq!(sum(&Vec::from_iter(0..100)), 4950);
    print!("build script {}, macro {}, ", env!("BUILD_SCRIPT_HAS_NOP"), macros::has_nop!());
    println!("dependency {}, C {}, program {}", has_nop(sum as _), has_nop(project::native as _), has_nop(main as _));
}
