//! Finds the end of a function body without reading it, however it is laid out.

use memchr::{memchr, memchr3, memrchr};

use super::token::comment_end;

/// The position just after the `}` that closes the `{` at `open`. Braces in strings and comments do not count.
pub fn closing_brace(text: &[u8], open: usize) -> Option<usize> {
    let (mut pos, mut depth) = (open + 1, 1usize);
    while depth > 0 {
        let hit = pos + memchr3(b'{', b'}', b'"', &text[pos..])?;
        if let Some(end) = comment_around(text, pos, hit) {
            pos = end;
            continue;
        }
        pos = hit + 1;
        match text[hit] {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => pos += memchr(b'"', &text[pos..])? + 1,
        }
    }
    Some(pos)
}

/// The end of the comment that holds `hit`, if one does. No comment holds `start`, and no string lies between.
fn comment_around(text: &[u8], start: usize, hit: usize) -> Option<usize> {
    let before = &text[start..hit];
    // Only a block comment can reach into the last line from an earlier one.
    let mut pos = start + if memchr(b'/', before).is_some() { 0 } else { memrchr(b'\n', before).unwrap_or(0) };
    while pos < hit {
        pos += memchr::memchr2(b';', b'/', &text[pos..hit])?;
        pos = comment_end(text, pos).unwrap_or(if text[pos..].starts_with(b"/*") { text.len() } else { pos + 1 });
    }
    (pos > hit).then_some(pos)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_braces_count() {
        for body in ["{}", "{ {\n} }", "{ \"\n}\" }", "{ ; \" }\n}", "{ /* \n} */ }", "{ ; /*\n}", "{ \";\" }", "{;\r}"]
        {
            assert_eq!(closing_brace(format!("{body} }}").as_bytes(), 0), Some(body.len()), "{body}");
        }
        assert_eq!(closing_brace(b"{ /* }", 0), None);
    }
}
