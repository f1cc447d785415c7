use std::env;
use std::process::Command;

fn main() {
    let object = env::var("OUT_DIR").unwrap() + "/half.o";
    let status = Command::new(env::var("CC").unwrap()).args(["-O2", "-fPIC", "-c", "-xc", "half", "-o", &object]).status();
    assert!(status.unwrap().success());
    println!("cargo::rustc-link-arg-bins={object}");
}
