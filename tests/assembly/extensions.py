"""Compiles a call of each x86 intrinsic with Palisade and with llc, and compares the two.

Those that Bochs can run, AVX-512 among them, must give the same bytes there. For the rest, Palisade's code must have
the instructions that llc's has. The signatures come from LLVM's library, so no intrinsic can be left out.
"""

import ctypes
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# `intrinsics.c` runs these on the real processor.
ELSEWHERE = (
    r"(sse|sse2|sse3|sse41|sse42|avx|avx2|fma|bmi)\.(?!.*pi|pshuf.w|vpdp|monitor|mwait)|ssse3.*128|sha|addcarry|subborrow"
    r"|vcvtps2ph|rdrand|rdseed"
)
# These are for Windows, for 32-bit code, or for tiles that the compiler allocates.
LEFT_OUT = r"seh\.|int$|flags.*32|.*\.internal$"
EMULATED = r"avx512\.(?!vp2)|vgf2p8|(aesni.*|pclmulqdq)\.512|mmx\.|ssse3\.|sse\.|calls|asm"
ROUNDS = r"avx512.*\.(add|sub|mul|div|sqrt|scalef|vfc?m|[su]itofp|v?cvt(?!t|ps2pd|ss2sd|sh2s[sd]|ph2p|ps2ph\.))"
MOVES = (
    r"v?mov[a-z0-9]{0,5}$|kmov|movz|ret|vzeroupper|nop|int3|push|pop|xor|v?p?xor|set|j|vpmov[sz]x|vpmovm2|kshift|add$"
)

FEATURES = "avx512f avx512vl avx512bw avx512dq avx512cd avx512vbmi avx512vbmi2 avx512vnni avx512ifma avx512bitalg gfni"
FEATURES += " vaes vpclmulqdq mmx"
MORE_FEATURES = """avx512fp16 avx512bf16 avx512vp2intersect avxvnniint8 avxvnniint16 avxneconvert sha512 sm3 sm4 xop
    tbm amx-tile amx-int8 amx-bf16 amx-fp16 raoint movdiri movdir64b enqcmd cldemote clzero rtm mwaitx waitpkg serialize
    wbnoinvd tsxldtrk uintr shstk fsgsbase ptwrite rdpid pku rdpru invpcid xsave xsaves xsavec xsaveopt cmpccxadd fxsr
    clwb clflushopt sse4a"""

# LLVM lists no types for an overloaded intrinsic.
OVERLOADED = [
    *(
        f"declare <{n} x {t}> @llvm.x86.avx512.mask.{name}(<{n} x {t}>, <{n} x {t}>, <{n} x i1>)"
        for name in ("compress", "expand")
        for n, t in ((64, "i8"), (8, "i16"), (8, "i32"), (2, "i64"), (16, "float"), (8, "double"))
    ),
    *(
        f"declare <{n} x {to}> @llvm.x86.avx512.{name}.round(<{n} x {source}>, i32 immarg)"
        for name in ("sitofp", "uitofp")
        for n, to, source in ((16, "float", "i32"), (8, "float", "i64"), (8, "double", "i64"))
    ),
]


# Operands in every kind of register that the allocator does not know.
STATEMENTS = [
    ("<16 x i32>", "vpsubd $3, $2, $0{$4}", "=v,0,v,x,^Yk", ["<16 x i32>"] * 3 + ["i16"]),
    ("<8 x i32>", "vpsubd %ymm30, ${2:t}, $0", "={ymm17},{ymm30},{zmm3}", ["<8 x i32>", "<16 x i32>"]),
    ("i64", "kxnorq %k1, %k1, %k1; vpcmpgtb $1, $2, $0", "=k,v,v,~{k1}", ["<64 x i8>"] * 2),
    ("i32", "kaddd $1, $2, $0", "={k5},k,{k1}", ["i32"] * 2),
    ("<1 x i64>", "psubb $2, $0", "=y,0,y", ["<1 x i64>"] * 2),
]

# The ninth vector goes on the stack, and the second is never used.
CALLEE_RESULT = "{ <16 x i32>, <8 x i64> }"
CALLEE_PARAMETERS = ["<16 x i32>", "<16 x i32>", "double", "<4 x i32>", "<32 x i32>", "<8 x i64>", "i64"]
CALLEE_PARAMETERS += ["<16 x i32>"] * 2
CALLEE_BODY = f"""
    %high = shufflevector <32 x i32> %4, <32 x i32> poison, <16 x i32> <{", ".join(f"i32 {n}" for n in range(12, 28))}>
    %a = sub <16 x i32> %0, %high
    %b = xor <16 x i32> %a, %7
    %c = add <16 x i32> %b, %8
    %d = insertelement <8 x i64> %5, i64 %6, i32 5
    %e = insertvalue {CALLEE_RESULT} poison, <16 x i32> %c, 0
    %f = insertvalue {CALLEE_RESULT} %e, <8 x i64> %d, 1
    ret {CALLEE_RESULT} %f"""


def run(*command: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]}: {done.stderr}")
    return done


def declarations() -> Iterator[str]:
    llvm, pointer = ctypes.CDLL("libLLVM-22.so"), ctypes.c_void_p
    llvm.LLVMModuleCreateWithName.restype = llvm.LLVMGetIntrinsicDeclaration.restype = pointer
    llvm.LLVMPrintValueToString.restype = ctypes.c_char_p
    module, first = pointer(llvm.LLVMModuleCreateWithName(b"")), b"llvm.x86.aadd32"
    number = llvm.LLVMLookupIntrinsicID(first, len(first))
    while True:
        if not llvm.LLVMIntrinsicIsOverloaded(number):
            function = pointer(llvm.LLVMGetIntrinsicDeclaration(module, number, None, 0))
            line = llvm.LLVMPrintValueToString(function).decode().strip().splitlines()[-1]
            if "@llvm.x86." not in line:
                break
            yield line
        number += 1
    yield from OVERLOADED


def caller(name: str, result: str, parameters: list[str], last_immediate: int = 0, callee: str = "") -> str:
    """The body of a function that reads its arguments from %in, and leaves what the call does in %out."""
    lines, arguments = [], []
    for index, parameter in enumerate(parameters):
        kind = re.match(r"<.*>|\w+", parameter)[0]
        value = f"%a{index}"
        if "immarg" in parameter:
            is_last = not any("immarg" in later for later in parameters[index + 1 :])
            value = str(index if re.match("tdp|tile", name) else last_immediate if is_last else 5)
        elif kind == "ptr":
            lines.append(f"{value} = getelementptr i8, ptr %out, i64 512")
        else:
            lines.append(f"%p{index} = getelementptr i8, ptr %in, i64 {64 * index}")
            lines.append(f"{value} = load volatile {kind}, ptr %p{index}, align 1")
            if index == 2 and re.search("gather|scatter", name):
                lane = kind.split()[-1][:-1]
                lines.append(f"%near = ashr {kind} {value}, splat ({lane} {int(lane[1:]) - 5})")
                value = "%near"
        arguments.append(f"{kind} {value}")
    call = f"call {result} {callee or f'@llvm.x86.{name}'}({', '.join(arguments)})"
    if result == "void":
        lines.append(call)
    elif mask := re.fullmatch(r"<([24]) x i1>", result):
        lines += [f"%r = {call}", f"%w = zext {result} %r to <{mask[1]} x i8>", f"store <{mask[1]} x i8> %w, ptr %out"]
    else:
        lines += [f"%r = {call}", f"store volatile {result} %r, ptr %out"]
    return "\n".join(lines)


def all_cases() -> dict[str, str]:
    cases = {}
    for declaration in declarations():
        result, name, parameters = re.match(r"declare (.*) @llvm\.x86\.([^(]*)\((.*)\)", declaration).groups()
        result = re.sub(r"noundef |range\(.*?\) ", "", result)
        if re.match(ELSEWHERE, name) or re.match(LEFT_OUT, name):
            continue
        immediates = [4, 8] if "immarg" in parameters else [0]
        if "immarg" in parameters and re.match(ROUNDS, name):
            immediates += [9, 10]
        if name == "avx512.pternlog.d.128":
            immediates = range(256)
        for immediate in immediates:
            body = caller(name, result, parameters.split(", ") if parameters else [], immediate)
            cases[f"{name} {immediate} {len(cases)}"] = body
    for result, template, constraints, parameters in STATEMENTS:
        cases[f"asm {len(cases)}"] = caller("", result, parameters, callee=f'asm "{template}", "{constraints}"')
    for owner in ("ours", "theirs"):
        cases[f"calls {owner}"] = caller("", CALLEE_RESULT, CALLEE_PARAMETERS, callee=f"@{owner}.callee")
    return cases


def write_module(path: str, prefix: str, cases: dict[str, str]) -> None:
    def attributes(features: str) -> str:
        return '{ nounwind "target-features"="' + ",".join(f"+{name}" for name in features.split()) + '" }'

    text = 'target triple = "x86_64-unknown-linux-gnu"\n'
    for owner in ("ours.", "theirs."):
        signature = f"{CALLEE_RESULT} @{owner}callee({', '.join(CALLEE_PARAMETERS)}) #0"
        text += f"define {signature} {{{CALLEE_BODY}\n}}\n" if owner == prefix else f"declare {signature}\n"
    for name, body in cases.items():
        group = 0 if re.match(EMULATED, name) else 1
        text += f'define void @"{prefix}{name}"(ptr %in, ptr %out) #{group} {{\n{body}\nret void\n}}\n'
    text += f"attributes #0 = {attributes(FEATURES)}\nattributes #1 = {attributes(f'{FEATURES} {MORE_FEATURES}')}\n"
    Path(path).write_text(text)
    # It declares the intrinsics, with the types of the overloaded ones in their names.
    run("llvm-as-22", path, "-o", f"{path}.bc")


def instructions(path: str) -> dict[str, set[str]]:
    """For each function, its mnemonics, each with how it rounds and masks."""
    found = {}
    for name, body in re.findall(
        r"<\w+\.(.*)>:\n((?:.+\n)*)", run("llvm-objdump-22", "-d", "--no-show-raw-insn", path).stdout
    ):
        lines = [line.split("#")[0].split(":", 1)[1].replace("{vex}", "") for line in body.splitlines() if ":" in line]
        lines = [
            re.sub("132|213|231|[xyzlq]$", "", line.split()[0]) + "".join(re.findall(r"{[^}\d]*", line))
            for line in lines
        ]
        found[name] = {line for line in lines if not re.match(MOVES, line)}
        # llc sometimes masks with a move of its own.
        if any(re.match("vmov.*{%k", line) for line in lines):
            found[name] = {f"{line}{{%k" for line in found[name] if not line.startswith("vmov")}
    return found


def emulate(program: str, names: list[str]) -> list[str]:
    table = "".join(
        f'.quad 1f, "ours.{n}", "theirs.{n}"\n.subsection 1\n1: .asciz "{n}"\n.subsection 0\n' for n in names
    )
    Path("table.s").write_text(f".data\n.globl cases\ncases:\n{table}.quad 0\n.text\njmp start\n")
    flags = ["-O2", "-nostdlib", "-static", "-ffreestanding", "-fuse-ld=bfd", "-Wl,--build-id=none"]
    Path("layout").write_text(
        "SECTIONS { . = 0x100000; .all : { *(.text*) *(.rodata* .data* .got* .bss* .eh_frame) } }"
    )
    run("clang-22", *flags, "-Wl,-T,layout", "table.s", program, "ours.o", "theirs.o", "-o", "linked")
    run("objcopy", "-O", "binary", "linked", "program")
    run("as", str(Path(__file__).with_name("reset.s")), "-o", "reset.o")
    run("objcopy", "-O", "binary", "reset.o", "firmware")
    settings = [
        "cpu: model=tigerlake, reset_on_triple_fault=0",
        "romimage: file=firmware",
        "display_library: term",
        "port_e9_hack: enabled=1",
        "speaker: enabled=0",
        "sound: driver=dummy",
        "panic: action=fatal",
        "log: log",
    ]
    Path("settings").write_text("\n".join(settings) + "\n")
    Path("commands").write_text("continue\nquit\n")
    # Bochs takes even a shutdown for a failure, so only its output counts.
    command = ["env", "TERM=dumb", "timeout", "300", "bochs", "-q", "-f", "settings", "-rc", "commands"]
    output = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False).stdout
    same = set(re.findall("same: (.*)", output))
    return [name for name in names if name not in same]


def main() -> None:
    cases = all_cases()
    write_module("ours.ll", "ours.", cases)
    run("palisade", "compile", "--verify-each", "ours.ll.bc", "-o", "ours.o")
    ours = instructions("ours.o")
    lacking = {name.split()[0] for name in cases if "ud2" in ours[name]}
    if needed := [name for name in lacking if re.match(EMULATED, name)]:
        sys.exit(f"these only stop the program: {needed}")
    cases = {name: body for name, body in cases.items() if name.split()[0] not in lacking}
    write_module("theirs.ll", "theirs.", cases)
    run("llc-22", "-O1", "-filetype=obj", "theirs.ll.bc", "-o", "theirs.o")

    emulated = [name for name in cases if re.match(EMULATED, name)]
    theirs = instructions("theirs.o")
    others = cases.keys() - emulated
    faults = [f"{name} lacks {theirs[name] - ours[name]}" for name in sorted(others) if theirs[name] - ours[name]]
    faults += [f"{name} differs" for name in emulate(sys.argv[1], emulated)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(others)} calls compared by their instructions\n{len(emulated)} ran alike\n{len(lacking)} lacking")


main()
