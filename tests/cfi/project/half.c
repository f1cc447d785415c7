struct pair { int low; long high; };

int visit(int (*callback)(void *, int), void *state) { return callback(state, 2); }
static long sum(struct pair pair) { return pair.low + pair.high; }
long (*summer(void))(struct pair) { return sum; }
