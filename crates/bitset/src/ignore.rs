//! The functions, files and types whose calls stay unchecked. The lines are those of clang's lists.

use wildmatch::WildMatch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Function,
    Source,
    Type,
}

const PREFIXES: [(&str, Subject); 3] =
    [("fun:", Subject::Function), ("src:", Subject::Source), ("type:", Subject::Type)];

#[derive(Clone, Debug, Default)]
pub struct IgnoreList(Vec<(Subject, WildMatch)>);

impl IgnoreList {
    /// Adds the lines of a file. An error is a line's number and its fault.
    pub fn add(&mut self, text: &str) -> Result<(), (usize, &'static str)> {
        // Clang reads the list too, and would take all of it for one line.
        if let Some(index) = text.lines().position(|line| line.trim().contains('\r')) {
            return Err((index + 1, "a line must end with a line feed, and not with a carriage return alone"));
        }
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let entry = PREFIXES.iter().find_map(|&(prefix, subject)| Some((subject, line.strip_prefix(prefix)?)));
            let (subject, pattern) = entry.ok_or((number, "a line must start with `fun:`, `src:`, `type:` or `#`"))?;
            // Clang gives these meanings of its own.
            if pattern.is_empty() || pattern.contains(['[', '{', '\\', '=']) {
                return Err((number, "a pattern cannot be empty, and needs `?` in place of `[`, `{`, `\\` or `=`"));
            }
            self.0.push((subject, WildMatch::new(pattern)));
        }
        Ok(())
    }

    pub(crate) fn covers(&self, subject: Subject, name: &str) -> bool {
        self.0.iter().any(|entry| entry.0 == subject && entry.1.matches(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_names() {
        let mut list = IgnoreList::default();
        list.add("\u{feff}# größe\r\n\r\n\tfun:a*b?c*\r\ntype:größe\r\n").unwrap();
        for (name, expected) in [("abxc", true), ("abbbxcd", true), ("abc", false), ("xabxc", false), ("größe", false)]
        {
            assert_eq!(list.covers(Subject::Function, name), expected, "{name}");
        }
        assert!(list.covers(Subject::Type, "größe"));
        assert_eq!(list.add("fun:a\n[cfi-icall]").unwrap_err().0, 2);
        assert_eq!(list.add("# list\rfun:a\r").unwrap_err().0, 1);
    }
}
