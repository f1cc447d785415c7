//! Patterns that let one row stand for a family of names.
//!
//! `*` matches a number, and `{a,b=c}` matches `a` or `b`. In the rest of the row, `%1` stands for what the first
//! pair of braces matched, or for the text after its `=`.

use smallvec::SmallVec;

#[derive(Default)]
pub struct Choices(SmallVec<[&'static str; 4]>);

impl Choices {
    /// `None` unless the pattern matches the whole name.
    pub fn of(pattern: &'static str, name: &str) -> Option<Self> {
        let mut choices = Self::default();
        choices.take(pattern, name).then_some(choices)
    }

    fn take(&mut self, pattern: &'static str, name: &str) -> bool {
        let (literal, pattern) = pattern.split_at(pattern.find(['{', '*']).unwrap_or(pattern.len()));
        let Some(name) = name.strip_prefix(literal) else { return false };
        if let Some(pattern) = pattern.strip_prefix('*') {
            return self.take(pattern, name.trim_start_matches(|c: char| c.is_ascii_digit()));
        }
        let Some((group, pattern)) = pattern.split_once('}') else { return name.is_empty() };
        let position = self.0.len();
        group[1..].split(',').any(|choice| {
            let (matched, meaning) = choice.split_once('=').unwrap_or((choice, choice));
            self.0.truncate(position);
            self.0.push(meaning);
            name.strip_prefix(matched).is_some_and(|name| self.take(pattern, name))
        })
    }

    pub fn fill(&self, text: &str) -> String {
        (1..).zip(&self.0).fold(text.to_owned(), |text, (number, choice)| text.replace(&format!("%{number}"), choice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_that_leads_nowhere_is_taken_back() {
        let fill = |name| Choices::of("{add,adds}.v*{i8=b,i16=w}", name).map(|choices| choices.fill("p%1%2"));
        assert_eq!(fill("adds.v16i16").as_deref(), Some("paddsw"));
        assert_eq!(fill("add.v16i8.x"), None);
    }
}
