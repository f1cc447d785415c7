//! ```
//! fn example() {}
//! assert!(dependency::has_nop(example as _));
//! ```

unsafe extern "C" {
    pub fn native() -> i32;
}

#[test]
fn a_test_has_a_nop() {
    assert!(dependency::has_nop(a_test_has_a_nop as _));
}

#[test]
#[should_panic = "is_empty"]
fn a_panic_unwinds() {
    dependency::sum(&[]);
}
