//! Splits a constraint string that the verifier has accepted (LangRef, "Inline Asm Constraint String").

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

pub struct Written<'a> {
    pub text: &'a [u8],
    pub role: Role,
    /// The argument is the operand's address.
    pub is_indirect: bool,
    /// An output that is written before all inputs are read.
    pub is_early: bool,
    alternatives: &'a [u8],
}

pub fn parse(text: &[u8]) -> Vec<Written<'_>> {
    text.split(|&byte| byte == b',').filter(|one| !one.is_empty()).map(Written::new).collect()
}

impl<'a> Written<'a> {
    fn new(text: &'a [u8]) -> Self {
        let role = match text[0] {
            b'=' => Role::Output,
            b'!' => Role::Label,
            b'~' => Role::Clobber,
            _ => Role::Input,
        };
        let (marks, alternatives) = text.split_at(text.iter().take_while(|byte| b"=!~*&%".contains(byte)).count());
        Self { text, role, is_indirect: marks.contains(&b'*'), is_early: marks.contains(&b'&'), alternatives }
    }

    pub fn alternative_count(&self) -> usize {
        self.alternatives.split(|&byte| byte == b'|').count()
    }

    /// The codes of one alternative. A constraint with too few alternatives repeats its last.
    pub fn codes(&self, alternative: usize) -> SmallVec<[&'a [u8]; 4]> {
        let mut rest = self.alternatives.split(|&byte| byte == b'|').take(alternative + 1).last().unwrap_or_default();
        let mut codes = SmallVec::new();
        while let Some(first) = rest.first() {
            let len = match first {
                b'{' => rest.iter().take_while(|&&byte| byte != b'}').count() + 1,
                b'^' => 3,
                b'@' => 2 + rest.get(1).map_or(0, |digit| usize::from(digit & 15)),
                b'0'..=b'9' => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
                _ => 1,
            };
            codes.extend(rest.split_off(..len.min(rest.len())));
        }
        codes
    }

    /// The output whose place this input shares.
    pub fn tie(&self, alternative: usize) -> Option<usize> {
        self.codes(alternative).iter().find_map(|code| number(code))
    }
}

pub fn number(digits: &[u8]) -> Option<usize> {
    str::from_utf8(digits).ok()?.parse().ok()
}
