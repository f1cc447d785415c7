// The library that rust.ll debugs.

enum Shape {
    Dot,
    Line(u8),
    Frame { width: i32, height: i32 },
}

#[inline(never)]
fn show(line: Shape, frame: Shape, some: Option<&u8>, none: Option<&u8>) {
    println!("{}", std::backtrace::Backtrace::force_capture());
    println!("stop here");
}

#[inline(always)]
fn inlined() {
    show(Shape::Line(200), Shape::Frame { width: -1, height: 2 }, Some(&7), None);
}

#[unsafe(no_mangle)]
pub extern "C" fn start() {
    inlined();
    println!("done");
}
