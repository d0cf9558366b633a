//! Text folding, so that a search ignores case, accents and typographic punctuation.

use unicode_normalization::char::decompose_compatible;

use crate::catalog::schema::id;

/// Separates an item's fields, so that no match spans two of them.
pub const FIELD_SEPARATOR: char = '\x1f';

/// Appends `text` to `folded` in lower case, without accents or curly quotes, and with whitespace
/// collapsed.
pub fn fold_text(text: &str, folded: &mut String) {
    let (mut last, mut has_space) = (FIELD_SEPARATOR, false);
    let mut push = |character: char| {
        if character.is_whitespace() {
            has_space = true;
            return;
        }
        // Drop spaces next to CJK characters: spacing in Korean names varies, and Chinese and
        // Japanese use none.
        if std::mem::take(&mut has_space) && !is_cjk(last) && !is_cjk(character) {
            folded.push(' ');
        }
        folded.push(character);
        last = character;
    };
    for character in id::normalize_text(text).chars() {
        match character {
            _ if character.is_ascii() => push(character.to_ascii_lowercase()),
            '가'..='힣' => push(character),
            '‘' | '’' | 'ʼ' | '´' => push('\''),
            _ => decompose_compatible(character, |part| {
                part.to_lowercase().for_each(|lower| fold_char(lower, &mut push))
            }),
        }
    }
}

fn fold_char(character: char, push: &mut impl FnMut(char)) {
    let replacement = match character {
        '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}' => "",
        '“' | '”' | '„' => "\"",
        '‐'..='―' => "-",
        'ς' => "σ",
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'ø' => "o",
        'ł' => "l",
        'đ' => "d",
        'ı' => "i",
        _ => return push(character),
    };
    replacement.chars().for_each(push);
}

fn is_cjk(character: char) -> bool {
    matches!(character, '가'..='힣' | '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
}
