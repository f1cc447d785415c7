//! Why structured data does not fit its class, and in which field.

use std::fmt;

use super::Data;

/// What a conversion or a verifier hook found wrong. The verifier turns it into an error at the field's place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    message: String,
    /// From the innermost step outwards.
    path: Vec<Step>,
    /// A key that should not be there. It leads to the place, and the message names it itself.
    stray_key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Field(String),
    Item(usize),
}

impl Fault {
    /// A fault in the whole value.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: Vec::new(), stray_key: None }
    }

    /// The same fault, seen from the record that holds the value under `key`.
    #[must_use]
    pub fn in_field(mut self, key: &str) -> Self {
        self.path.push(Step::Field(key.into()));
        self
    }

    /// The same fault, seen from the list that holds the value.
    #[must_use]
    pub fn in_item(mut self, index: usize) -> Self {
        self.path.push(Step::Item(index));
        self
    }

    pub(super) fn expected(what: impl fmt::Display, found: &Data) -> Self {
        Self::new(format!("expected {what}, found {}", found.sort()))
    }

    pub(super) fn unknown_field<'a>(key: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self { stray_key: Some(key.into()), ..Self::new(format!("there is no field `{key}`{}", advice(key, known))) }
    }

    /// The keys that lead to the fault, as far as the first list.
    pub(super) fn keys(&self) -> Vec<&str> {
        let keys = self.path.iter().rev().map(|step| if let Step::Field(key) = step { Some(key) } else { None });
        keys.chain([self.stray_key.as_ref()]).map_while(|key| key.map(String::as_str)).collect()
    }
}

/// The end of a message about an unknown word: the nearest known one, or else all of them.
pub(super) fn advice<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    /// Comparing takes time in the product of the lengths.
    const LONGEST_WORD: usize = 200;
    let distance = |other: &str| strsim::osa_distance(&word.to_lowercase(), &other.to_lowercase());
    let distances = known.clone().filter(|_| word.len() <= LONGEST_WORD).map(|other| (distance(other), other));
    match distances.min_by_key(|entry| entry.0) {
        Some((distance, nearest)) if distance <= 1 + word.len() / 4 => format!("; did you mean `{nearest}`?"),
        _ => match known.map(|other| format!("`{other}`")).collect::<Vec<_>>() {
            all if all.is_empty() => String::new(),
            all => format!("; expected one of {}", all.join(", ")),
        },
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.path.iter().rev().enumerate() {
            match step {
                Step::Field(key) if index == 0 => f.write_str(key)?,
                Step::Field(key) => write!(f, ".{key}")?,
                Step::Item(item) => write!(f, "[{item}]")?,
            }
        }
        write!(f, "{}{}", if self.path.is_empty() { "" } else { ": " }, self.message)
    }
}

impl std::error::Error for Fault {}
