//! The intrinsics that are one instruction which Palisade does not encode itself. Names are [patterns](super::pattern).

/// A name, a mnemonic, and a letter for each argument:
///
/// - `v` is a source in a vector or mask register, `w` one that goes before all others, and `i` an integer source.
/// - `d` is what the destination holds before, `m` the address of a destination in memory, and `k` the write mask.
/// - `#` is an immediate, and `c` the count of a shift.
/// - `r` chooses a rounding mode, and `s` only suppresses exceptions. Narrower forms lack this last argument.
///
/// After a leading `>`, the result is a mask even if its type is an integer.
pub type Row = (&'static str, &'static str, &'static str);

/// The names lack their extension, `mask.` or `maskz.`, and the width.
#[rustfmt::skip]
pub const AVX512: &[Row] = &[
    // Floating point.
    ("{add,sub,mul,div}.{ps,pd,ph}", "v%1%2", "vvr"),
    ("{min,max}.{ps,pd,ph}", "v%1%2", "vvs"),
    ("{add,sub,mul,div}.{ss,sd,sh}.round", "v%1%2", "vvdkr"),
    ("{min,max}.{ss,sd,sh}.round", "v%1%2", "vvdks"),
    ("sqrt.{ps,pd,ph}", "vsqrt%1", "vr"),
    ("sqrt.{ss,sd,sh}", "vsqrt%1", "vvdkr"),
    ("{vfmadd,vfmaddsub}.{ps,pd,ph,f32=ss,f64=sd,f16=sh}", "%1213%2", "dvvr"),
    ("{vfmul,vfcmul,vfmadd,vfcmadd}.{cph,csh}", "%1%2", "vvdkr"),
    ("dpbf16ps", "vdpbf16ps", "dvv"),
    ("{rcp14,rsqrt14,rcp,rsqrt,getexp}.{ps,pd,ph}", "v%1%2", "vdks"),
    ("{rcp14,rsqrt14,rcp,rsqrt,getexp}.{ss,sd,sh}", "v%1%2", "vvdks"),
    ("scalef.{ps,pd,ph,ss,sd,sh}", "vscalef%1", "vvdkr"),
    ("{getmant,reduce,rndscale}.{ps,pd,ph}", "v%1%2", "v#dks"),
    ("{range,reduce,rndscale}.{ss,sd,sh}", "v%1%2", "vvdk#s"),
    ("getmant.{ss,sd,sh}", "vgetmant%1", "vv#dks"),
    ("range.{ps,pd}", "vrange%1", "vv#dks"),
    ("fixupimm.{ps,pd,ss,sd}", "vfixupimm%1", "dvv#ks"),
    ("cmp.{ps,pd,ph,ss,sd,sh}", "vcmp%1", ">vv#ks"),
    ("vcomi.{ss,sd,sh}", "vcmp%1", ">vv#s"),
    ("fpclass.{ps,pd,ph}", "vfpclass%1", "v#"),
    ("fpclass.{ss,sd,sh}", "vfpclass%1", ">v#k"),

    // Conversions.
    ("{v,}cvt{ps,pd,ph}2{w,uw,dq,udq,qq,uqq}", "vcvt%22%3", "vdkr"),
    ("{v,}cvtt{ps,pd,ph}2{w,uw,dq,udq,qq,uqq}", "vcvtt%22%3", "vdks"),
    ("{v,}cvt{dq,udq,qq,uqq,pd}2{ps,ph}", "vcvt%22%3", "vdkr"),
    ("{v,}cvt{ps2pd,ph2ps,ph2psx,ph2pd}", "vcvt%2", "vdks"),
    ("vcvtps2phx", "vcvtps2phx", "vdkr"),
    ("vcvtps2ph", "vcvtps2ph", "v#dk"),
    ("{sitofp=,uitofp=u}.round.v*f{16=ph,32=ps,64=pd}.v*i{16=w,32=dq,64=qq}", "vcvt%1%32%2", "vr"),
    ("{v,}cvt{sd2ss,sd2sh,ss2sh}.round", "vcvt%2", "vvdkr"),
    ("{v,}cvt{ss2sd,sh2sd,sh2ss}.round", "vcvt%2", "vvdks"),
    ("{v,}cvt{si,usi}{2,642}{ss,sd,sh}*", "vcvt%22%4", "vir"),
    ("vcvt{ss,sd,sh}2{si,usi}*", "vcvt%12%2", "vr"),
    ("{v,}cvtt{ss,sd,sh}2{si,usi}*", "vcvtt%22%3", "vs"),
    ("cvtne2ps2bf16", "vcvtne2ps2bf16", "vv"),
    ("cvtneps2bf16", "vcvtneps2bf16", "v"),
    ("cvtneps2bf16", "vcvtneps2bf16", "vdk"),
    ("{pmov,pmovs,pmovus}.{wb,db,dw,qb,qw,qd}", "v%1%2", "vdk"),
    ("{pmov,pmovs,pmovus}.{wb,db,dw,qb,qw,qd}.mem", "v%1%2", "mvk"),

    // Packed integers.
    ("{psllv,psrlv,psrav,psra}.{w,q}", "v%1%2", "vv"),
    ("psrai.q", "vpsraq", "vc"),
    ("vpdp{busd,busds,wssd,wssds}", "vpdp%1", "dvv"),
    ("vpmadd52{h,l}.uq", "vpmadd52%1uq", "dvv"),
    ("dbpsadbw", "vdbpsadbw", "vv#"),
    ("conflict.{d,q}", "vpconflict%1", "v"),

    // Masks and shuffles.
    ("permvar.{qi=b,hi=w,si=d,di=q,sf=ps,df=pd}", "vperm%1", "vw"),
    ("vpermi2var.{qi=b,hi=w,d,q,ps,pd}", "vpermi2%1", "vdv"),
    ("{compress,expand}.v*{i8=b,i16=w,i32=d,f32=d,i64=q,f64=q}", "vp%1%2", "vdk"),
    ("pmultishift.qb", "vpmultishiftqb", "vv"),
    ("vpshufbitqmb", "vpshufbitqmb", "vv"),
    ("kadd.{b,w,d,q}", "kadd%1", "vv"),
];

/// The names lack the width.
#[rustfmt::skip]
pub const OTHER_VECTORS: &[Row] = &[
    ("vgf2p8mulb", "vgf2p8mulb", "vv"),
    ("vgf2p8{affine,affineinv}qb", "vgf2p8%1qb", "vv#"),
    ("avx2.vpdpb{ss,su,uu}{d,ds}", "vpdpb%1%2", "dvv"),
    ("vcvtneps2bf16{128,256}", "{vex} vcvtneps2bf16", "v"),
    ("sse4a.{extrq,insertq}", "%1", "dv"),
    ("sse4a.extrqi", "extrq", "d##"),
    ("sse4a.insertqi", "insertq", "dv##"),
    ("xop.{vpsha,vpshl}{b,w,d,q}", "%1%2", "vv"),
    ("xop.{vpmacs,vpmacss,vpmadcs,vpmadcss}{ww,wd,dd,dql,dqh}", "%1%2", "vvv"),
    ("xop.{vphadd,vphaddu,vphsub}{bw,bd,bq,wd,wq,dq}", "%1%2", "v"),
    ("xop.vfrcz.{ps,pd,ss,sd}", "vfrcz%1", "v"),
    ("xop.vpperm", "vpperm", "vvv"),
    ("xop.vpermil2{ps,pd}", "vpermil2%1", "vvv#"),

    // On MMX registers.
    ("mmx.{packssdw,packsswb,packuswb,pand,pandn,por,pxor}", "%1", "dv"),
    ("mmx.punpck{l,h}{bw,wd,dq}", "punpck%1%2", "dv"),
    ("mmx.{padd,padds,paddus,psub,psubs,psubus,pavg,pcmpeq,pcmpgt,psll,psrl,psra}.{b,w,d,q}", "%1%2", "dv"),
    ("mmx.{pmins,pmaxs,pminu,pmaxu,pmull,pmulh,pmulhu,pmulu,pmadd,psad}.{b,w,bw,wd,dq}", "%1%2", "dv"),
    ("mmx.{psll,psrl,psra}i.{w,d,q}", "%1%2", "dc"),
    ("mmx.palignr.b", "palignr", "dv#"),
    ("mmx.pextr.w", "pextrw", "v#"),
    ("mmx.pinsr.w", "pinsrw", "di#"),
    ("mmx.pmovmskb", "pmovmskb", "v"),
    ("mmx.movnt.dq", "movntq", "mv"),
    ("sse.pshuf.w", "pshufw", "v#"),
    ("sse.{cvtpd2pi,cvtps2pi,cvttpd2pi,cvttps2pi,cvtpi2pd}", "%1", "v"),
    ("sse.cvtpi2ps", "cvtpi2ps", "dv"),
    ("ssse3.{phadd,phsub,psign,pshuf,pmadd.ub=pmaddub,pmul.hr=pmulhr}.{b,w,d,sw}", "%1%2", "dv"),
    ("ssse3.pabs.{b,w,d}", "pabs%1", "v"),
];

/// Instructions that are newer than many assemblers: a name, the VEX prefix's fields `pp` and `mmmmm`, the opcode,
/// and the letters of a [`Row`].
#[rustfmt::skip]
pub const ENCODED: &[(&str, [u8; 3], &str)] = &[
    ("vsha512msg1", [3, 2, 0xcc], "dv"),
    ("vsha512msg2", [3, 2, 0xcd], "dv"),
    ("vsha512rnds2", [3, 2, 0xcb], "dvv"),
    ("vsm3msg1", [0, 2, 0xda], "dvv"),
    ("vsm3msg2", [1, 2, 0xda], "dvv"),
    ("vsm3rnds2", [1, 3, 0xde], "dvv#"),
    ("vsm4key4{128,256}", [2, 2, 0xda], "vv"),
    ("vsm4rnds4{128,256}", [3, 2, 0xda], "vv"),
    ("avx2.vpdpwsud", [2, 2, 0xd2], "dvv"),
    ("avx2.vpdpwsuds", [2, 2, 0xd3], "dvv"),
    ("avx2.vpdpwusd", [1, 2, 0xd2], "dvv"),
    ("avx2.vpdpwusds", [1, 2, 0xd3], "dvv"),
    ("avx2.vpdpwuud", [0, 2, 0xd2], "dvv"),
    ("avx2.vpdpwuuds", [0, 2, 0xd3], "dvv"),
];

/// A name without its width, a template, and constraints.
#[rustfmt::skip]
pub const STATEMENTS: &[(&str, &str, &str)] = &[
    // The mask of a gather or a scatter is a copy, so the instruction may clear it.
    ("avx512.{mask.,}gather.{d,q}{ps,pi=ps,pd,pq=pd}", GATHER, GATHER_OPERANDS),
    ("avx512.{mask.,}gather3{siv=d,div=q}*.{sf=ps,si=ps,df=pd,di=pd}", GATHER, GATHER_OPERANDS),
    ("avx512.{mask.,}scatter.{d,q}{ps,pi=ps,pd,pq=pd}", SCATTER, SCATTER_OPERANDS),
    ("avx512.{mask.,}scatter{siv=d,div=q}*.{sf=ps,si=ps,df=pd,di=pd}", SCATTER, SCATTER_OPERANDS),
    ("avx512.ktest{c,z}.{b,w,d,q}", "ktest%2 $2, $1", "={@cc%1},k,k"),
    ("avx512.broadcastm{b=b2q,w=w2d}", "vpbroadcastm%1 $1, $0", "=v,k"),
    ("avx512.vp2intersect.{d,q}", "vp2intersect%1 $3, $2, $0", "={k2},={k3},v,v"),
    ("{vbcstnebf16,vbcstnesh,vcvtneebf16,vcvtneeph,vcvtneobf16,vcvtneoph}2ps*", "%12ps ($1), $0", "=v,r"),
    ("mmx.maskmovq", "maskmovq $1, $0", "y,y,{rdi}"),
    ("tbm.bextri.u*", "bextr $2, $1, $0", "=r,r,i"),

    // Tiles.
    ("{ldtilecfg,sttilecfg}", "%1 ($0)", "r"),
    ("tilezero", "tilezero %tmm${0:c}", "i"),
    ("{tileloadd,tileloaddt1}64", "%1 ($1,$2), %tmm${0:c}", "i,r,r"),
    ("tilestored64", "tilestored %tmm${0:c}, ($1,$2)", "i,r,r"),
    ("tdp{bssd,bsud,busd,buud,bf16ps,fp16ps}", "tdp%1 %tmm${2:c}, %tmm${1:c}, %tmm${0:c}", "i,i,i"),

    // Memory.
    ("{aadd,aand,aor,axor,directstore=movdiri}{32,64}", "%1 $1, ($0)", "r,r"),
    ("movdir64b", "movdir64b ($1), $0", "r,r"),
    ("{enqcmd,enqcmds}", "%1 ($2), $1", "={@ccz},r,r"),
    ("cldemote", "cldemote ($0)", "r"),
    ("clzero", "clzero", "{rax}"),

    // Transactions and waiting.
    ("xbegin", "mov $$-1, %eax; xbegin 1f; 1:", "={eax}"),
    ("xabort", "xabort $0", "N"),
    ("xtest", "xtest", "={@ccnz}"),
    ("{sse3.monitor=monitor,monitorx}", "%1", "{rax},{ecx},{edx}"),
    ("sse3.mwait", "mwait", "{ecx},{eax}"),
    ("mwaitx", "mwaitx", "{ecx},{eax},{ebx}"),
    ("umonitor", "umonitor $0", "r"),
    ("{umwait,tpause}", "%1 $1", "={@ccc},r,{edx},{eax}"),

    // The processor's state.
    ("{mmx.emms=emms,serialize,tilerelease,wbinvd,wbnoinvd,xend,xresldtrk,xsusldtrk}", "%1", ""),
    ("{clui,stui,saveprevssp,setssbsy}", "%1", ""),
    ("{rdfsbase,rdgsbase}.*", "%1 $0", "=r"),
    ("{wrfsbase,wrgsbase}.*", "%1 $0", "r"),
    ("{incsspd,incsspq,ptwrite32=ptwrite,ptwrite64=ptwrite,senduipi}", "%1 $0", "r"),
    ("{rdsspd,rdsspq}", "%1 $0", "=r,0"),
    ("{wrssd,wrssq,wrussd,wrussq}", "%1 $0, ($1)", "r,r"),
    ("{rstorssp,clrssbsy}", "%1 ($0)", "r"),
    ("flags.read.u*", "pushfq; pop ${0:q}", "=r"),
    ("flags.write.u*", "push ${0:q}; popfq", "r"),
    ("rdpid", "rdpid ${0:q}", "=r"),
    ("rdpkru", "xor %ecx, %ecx; rdpkru", "={eax},~{ecx},~{edx}"),
    ("wrpkru", "xor %ecx, %ecx; xor %edx, %edx; wrpkru", "{eax},~{ecx},~{edx}"),
    ("rdpru", "rdpru; shl $$32, %rdx; or %rdx, %rax", "={rax},{ecx},~{rdx}"),
    ("testui", "testui", "={@ccc}"),
    ("invpcid", "mov $0, $0; invpcid ($1), ${0:q}", "r,r"),
    ("xsetbv", "xsetbv", "{ecx},{edx},{eax}"),
    ("{xsaves,xsaves64}", "%1 ($0)", "r,{edx},{eax}"),
];

const GATHER: &str = "vgather%2%3 ($2,$3,${5:c}), $0{$4}";
const GATHER_OPERANDS: &str = "=&v,0,r,v,k,i";
const SCATTER: &str = "vscatter%2%3 $3, ($0,$2,${4:c}){$1}";
const SCATTER_OPERANDS: &str = "r,k,v,v,i";
