// Every member is assigned; the holes, the spare bits and the union's tail are not.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

struct message {
  char kind;
  uint64_t serial;
  short port;
  unsigned urgent : 1, hops : 4;
  union {
    char letter;
    double weight;
  } body;
};

void run_case(const uint32_t *in, uint32_t *out) {
  struct message message;
  message.kind = 'm';
  message.serial = in[0];
  message.port = 80;
  message.urgent = in[1] & 1;
  message.hops = in[2] & 15;
  message.body.letter = 'x';
  escape(&message);
  snapshot();
  out[0] = message.kind + message.serial + message.port + message.urgent + message.hops + message.body.letter;
}
