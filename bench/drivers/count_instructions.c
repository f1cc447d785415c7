// A plug-in for qemu that prints how many instructions the guest executed. Debian has no header for its interface.
// With any argument, it counts only the instructions of the ARM sandbox.

#include <inttypes.h>
#include <stdio.h>

struct block;
enum { ADD_U64 };

size_t qemu_plugin_tb_n_insns(const struct block *);
uint64_t qemu_plugin_tb_vaddr(const struct block *);
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, struct block *));
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*)(uint64_t, void *), void *);

int qemu_plugin_version = 1;
static uint64_t count, end_address;

static void translate(uint64_t plugin, struct block *block) {
    if (qemu_plugin_tb_vaddr(block) < end_address)
        qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_U64, &count, qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t plugin, void *unused) { fprintf(stderr, "%" PRIu64 "\n", count); }

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    end_address = argc ? 1 << 30 : UINT64_MAX;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translate);
    qemu_plugin_register_atexit_cb(plugin, report, NULL);
    return 0;
}
