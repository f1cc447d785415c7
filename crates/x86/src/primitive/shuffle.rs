//! Shuffles. Each is looked at as a choice of bytes, and matched against what SSE can do, the cheapest first.

use palisade_codegen::lir::{Lane, Op, Ty, Val};

use super::Expander;
use crate::features::Features;
use crate::rows::Opcode::{self, *};

/// For each byte of the result, a byte of the two sources laid end to end, or `None` if any will do.
#[derive(Clone, Copy)]
struct Picks([Option<u8>; 16]);

impl Picks {
    fn of_lanes(lanes: &[Option<u8>]) -> Self {
        let size = 16 / lanes.len();
        Self(std::array::from_fn(|byte| lanes[byte / size].map(|lane| lane * size as u8 + (byte % size) as u8)))
    }

    /// The same choice in `N` lanes, if it never splits one.
    fn as_lanes<const N: usize>(self) -> Option<[Option<u8>; N]> {
        let size = 16 / N;
        let lanes = std::array::from_fn(|lane| {
            self.0[lane * size..][..size].iter().flatten().next().map(|byte| byte / size as u8)
        });
        self.agrees(|byte| Self::of_lanes(&lanes).0[byte].map_or(usize::MAX, usize::from)).then_some(lanes)
    }

    fn agrees(self, pattern: impl Fn(usize) -> usize) -> bool {
        self.0.iter().enumerate().all(|(byte, pick)| pick.is_none_or(|pick| usize::from(pick) == pattern(byte)))
    }

    fn map(self, change: impl Fn(usize, u8) -> Option<u8>) -> Self {
        Self(std::array::from_fn(|byte| change(byte, self.0[byte]?)))
    }

    /// The picks from one source, as if it were the only one.
    fn of_source(self, source: u8) -> Self {
        self.map(|_, pick| (pick / 16 == source).then_some(pick % 16))
    }
}

/// The immediate that picks four lanes, with two bits each.
fn selector(lanes: &[Option<u8>]) -> i64 {
    (0..).zip(lanes).map(|(position, lane)| i64::from(lane.unwrap_or(position) % 4) << (2 * position)).sum()
}

impl Expander<'_> {
    pub(super) fn shuffle(&mut self, first: Val, second: Val, lanes: &[Option<u8>]) -> Option<Val> {
        let picks = Picks::of_lanes(lanes);
        if first == second {
            self.permute(first, picks.map(|_, pick| Some(pick % 16)))
        } else {
            self.combine(first, second, picks)
        }
    }

    /// A shuffle of one source.
    fn permute(&mut self, source: Val, picks: Picks) -> Option<Val> {
        if picks.agrees(|byte| byte) {
            return Some(source);
        }
        if let Some(dwords) = picks.as_lanes::<4>() {
            return Some(self.unary(Pshufd, source, selector(&dwords)));
        }
        let slide = (1..16).find_map(|by| match () {
            () if picks.agrees(|byte| byte + by) => Some((PsrldqImm, by)),
            () => picks.agrees(|byte| byte.wrapping_sub(by)).then_some((PslldqImm, by)),
        });
        if let Some((opcode, by)) = slide {
            return Some(self.unary(opcode, source, by as i64));
        }
        if let Some(opcode) = interleaving(picks, 16) {
            return Some(self.binary(opcode, source, source));
        }
        if self.has(Features::SSSE3) {
            return Some(self.look_up(source, picks));
        }
        self.pack(source, source, picks, 16)
            .or_else(|| self.permute_words(source, picks.as_lanes()?))
            .or_else(|| self.permute_bytes(source, picks))
    }

    /// `pshufb` gives zero for a byte that picks nothing.
    fn look_up(&mut self, source: Val, picks: Picks) -> Val {
        let indices = self.b.vector(Lane::I8, picks.0.map(|pick| pick.unwrap_or(0x80)));
        self.binary(Pshufb, source, indices)
    }

    /// Works if each half of the result draws on at most two dwords, which `pshufd` first brings into that half.
    fn permute_words(&mut self, source: Val, words: [Option<u8>; 8]) -> Option<Val> {
        if let Some(word) = words
            .iter()
            .flatten()
            .next()
            .filter(|&&word| word < 4 && words.iter().flatten().all(|&other| other == word))
        {
            let low = self.unary(Pshuflw, source, selector(&[Some(*word); 4]));
            return Some(self.unary(Pshufd, low, 0));
        }
        let (mut dwords, mut within) = ([None; 4], [None; 8]);
        for (position, word) in words.iter().enumerate().filter_map(|(position, word)| Some((position, (*word)?))) {
            let half = &mut dwords[position / 4 * 2..][..2];
            let place = half.iter().position(|dword| dword.is_none_or(|dword| dword == word / 2))?;
            (half[place], within[position]) = (Some(word / 2), Some(2 * place as u8 + word % 2));
        }
        let gathered = self.permute(source, Picks::of_lanes(&dwords))?;
        let steps = [(Pshuflw, selector(&within[..4])), (Pshufhw, selector(&within[4..]))];
        Some(
            steps
                .into_iter()
                .filter(|&(_, imm)| imm != selector(&[None; 4]))
                .fold(gathered, |value, (opcode, imm)| self.unary(opcode, value, imm)),
        )
    }

    /// Without `pshufb`: byte shuffles that are a shuffle of words with the bytes of each swapped or doubled.
    fn permute_bytes(&mut self, source: Val, picks: Picks) -> Option<Val> {
        if let Some(words) = picks.map(|_, pick| Some(pick ^ 1)).as_lanes::<8>() {
            // Whole words must move, since each byte of the result comes from its neighbour's place.
            let words = self.permute(source, Picks::of_lanes(&words))?;
            let (low, high) = (self.unary(PsrlwImm, words, 8), self.unary(PsllwImm, words, 8));
            return Some(self.b.binary(Op::Or, low, high));
        }
        let half = picks.0.iter().flatten().next()? / 8;
        let doubled = picks.map(|byte, pick| Some(pick % 8 * 2 + byte as u8 % 2));
        if picks.0.iter().flatten().any(|pick| pick / 8 != half) || doubled.as_lanes::<8>().is_none() {
            return None;
        }
        let words = self.binary(if half == 0 { Punpcklbw } else { Punpckhbw }, source, source);
        self.permute(words, doubled)
    }

    /// A shuffle of two sources.
    fn combine(&mut self, first: Val, second: Val, picks: Picks) -> Option<Val> {
        let ty = self.b.ty(first);
        let orders = [(first, second, picks), (second, first, picks.map(|_, pick| Some(pick ^ 16)))];
        for (first, second, picks) in orders {
            if let Some(opcode) = interleaving(picks, 32) {
                return Some(self.binary(opcode, first, second));
            }
            if picks.agrees(|byte| if byte < 4 { byte + 16 } else { byte }) {
                return Some(self.binary(MovssMerge, first, second));
            }
            if let Some(by) = (1..16).find(|by| picks.agrees(|byte| byte + by)).filter(|_| self.has(Features::SSSE3)) {
                return Some(self.node(Palignr, ty, [second, first], by as i64));
            }
        }
        if let Some(dwords) = picks.as_lanes::<4>() {
            return Some(self.combine_dwords([first, second], dwords));
        }
        if let Some(packed) = orders.into_iter().find_map(|(first, second, picks)| self.pack(first, second, picks, 32))
        {
            return Some(packed);
        }
        let stays_put = picks.map(|_, pick| Some(pick % 16)).agrees(|byte| byte);
        if self.has(Features::SSSE3) && !stays_put {
            let (first, second) = (self.look_up(first, picks.of_source(0)), self.look_up(second, picks.of_source(1)));
            return Some(self.b.binary(Op::Or, first, second));
        }
        let (first, second) = (self.permute(first, picks.of_source(0))?, self.permute(second, picks.of_source(1))?);
        if let Some(words) = picks.as_lanes::<8>().filter(|_| self.has(Features::SSE41)) {
            let from_second = (0..).zip(words).map(|(position, word)| i64::from(word >= Some(8)) << position).sum();
            return Some(self.node(Pblendw, ty, [first, second], from_second));
        }
        let from_first = self.b.vector(Lane::I8, picks.0.map(|pick| if pick < Some(16) { 0xff } else { 0 }));
        Some(self.blend(from_first, first, second))
    }

    /// `shufps` takes its low half from one source and its high half from another. A half that needs both sources
    /// is first gathered by one more.
    fn combine_dwords(&mut self, sources: [Val; 2], dwords: [Option<u8>; 4]) -> Val {
        let ty = self.b.ty(sources[0]);
        let source = |pick: u8| sources[usize::from(pick / 4)];
        let [(low, low_picks), (high, high_picks)] = [0, 2].map(|start| match (dwords[start], dwords[start + 1]) {
            (Some(a), Some(b)) if a / 4 != b / 4 => {
                (self.node(Shufps, ty, [source(a), source(b)], selector(&[a, a, b, b].map(Some))), [Some(0), Some(2)])
            }
            (a, b) => (source(a.or(b).unwrap_or(0)), [a, b]),
        });
        self.node(Shufps, ty, [low, high], selector(&[low_picks, high_picks].concat()))
    }

    /// The even or the odd bytes or words. Each is brought into range, so that the saturating pack leaves it as it is.
    fn pack(&mut self, first: Val, second: Val, picks: Picks, source_bytes: usize) -> Option<Val> {
        let matches = |&(size, odd): &(usize, usize)| {
            picks.agrees(|byte| ((byte / size * 2 + odd) * size + byte % size) % source_bytes)
        };
        let (size, odd) = [(1, 0), (1, 1), (2, 0), (2, 1)].into_iter().find(matches)?;
        let ty = self.b.ty(first);
        let [first, second] = [first, second].map(|source| match (size, odd) {
            (1, 0) => {
                let words = self.b.bitcast(Ty::Vector(Lane::I16), source);
                self.b.binary_imm(Op::And, words, 0xff)
            }
            (1, _) => self.unary(PsrlwImm, source, 8),
            _ => {
                let raised = if odd == 0 { self.unary(PslldImm, source, 16) } else { source };
                self.unary(PsradImm, raised, 16)
            }
        });
        Some(self.node(if size == 1 { Packuswb } else { Packssdw }, ty, [first, second], 0))
    }
}

/// The `punpck` that gives `picks`. With one source, both of its operands are that source.
fn interleaving(picks: Picks, source_bytes: usize) -> Option<Opcode> {
    let rows =
        [(1, Punpcklbw, Punpckhbw), (2, Punpcklwd, Punpckhwd), (4, Punpckldq, Punpckhdq), (8, Punpcklqdq, Punpckhqdq)];
    let pattern = |size: usize, start: usize| {
        picks.agrees(|byte| (byte / size % 2 * 16 + start + byte / size / 2 * size + byte % size) % source_bytes)
    };
    rows.into_iter().find_map(|(size, low, high)| pattern(size, 0).then_some(low).or(pattern(size, 8).then_some(high)))
}
