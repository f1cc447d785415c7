// The program in examples/sandbox passes its own tests.

// RUN: "$ROOT/tests/sandbox/check-example"
// CHECK: 2 passed
