//! Splits text into preprocessing tokens. It never fails: faults are kinds of token.

use memchr::{memchr, memmem};

use super::Tok;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    /// Keywords are `Identifier`s here.
    pub kind: Tok,
    pub start: usize,
    pub end: usize,
    /// Counted from 1.
    pub line: u32,
}

pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    line: u32,
    at_line_start: bool,
}

fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, line: 1, at_line_start: true }
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_splice(&mut self) -> bool {
        let length = match self.text[self.at..] {
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            _ => return false,
        };
        self.at += length;
        self.line += 1;
        true
    }

    fn skip_space(&mut self) {
        loop {
            match self.peek(0) {
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    self.line += 1;
                    self.at_line_start = true;
                }
                b'\\' if self.skip_splice() => {}
                _ => return,
            }
        }
    }

    fn block_comment(&mut self) -> Tok {
        let rest = &self.text[self.at + 2..];
        let Some(length) = memmem::find(rest, b"*/") else {
            self.at = self.text.len();
            return Tok::OpenComment;
        };
        self.line += memchr::memchr_iter(b'\n', &rest[..length]).count() as u32;
        self.at += length + 4;
        Tok::Comment
    }

    fn line_comment(&mut self) -> Tok {
        while let Some(length) = memchr(b'\n', &self.text[self.at..]) {
            self.at += length;
            if !matches!(self.text[..self.at], [.., b'\\'] | [.., b'\\', b'\r']) {
                return Tok::Comment;
            }
            self.at += 1;
            self.line += 1;
        }
        self.at = self.text.len();
        Tok::Comment
    }

    fn at_line_end(&self) -> bool {
        self.at >= self.text.len() || self.peek(0) == b'\n'
    }

    fn directive(&mut self) -> Tok {
        while !self.at_line_end() {
            match (self.peek(0), self.peek(1)) {
                (b'/', b'*') => _ = self.block_comment(),
                (b'/', b'/') => _ = self.line_comment(),
                (b'"' | b'\'', _) => _ = self.quoted(),
                _ if self.skip_splice() => {}
                _ => self.at += 1,
            }
        }
        Tok::Directive
    }

    fn quoted(&mut self) -> Tok {
        let quote = self.peek(0);
        self.at += 1;
        while !self.at_line_end() {
            if self.skip_splice() {
                continue;
            }
            let byte = self.peek(0);
            self.at = (self.at + 1 + usize::from(byte == b'\\')).min(self.text.len());
            if byte == quote {
                return if quote == b'"' { Tok::String } else { Tok::Character };
            }
        }
        Tok::OpenQuote
    }

    fn number(&mut self) -> Tok {
        loop {
            match (self.peek(0), self.peek(1)) {
                (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => self.at += 2,
                (byte, _) if is_word_byte(byte) || byte == b'.' => self.at += 1,
                _ => return Tok::Number,
            }
        }
    }

    fn word(&mut self) -> Tok {
        let start = self.at;
        loop {
            self.at += self.text[self.at..].iter().take_while(|&&byte| is_word_byte(byte)).count();
            match (self.peek(0), self.peek(1), &self.text[start..self.at]) {
                (b'\\', b'u' | b'U', _) => self.at += 2,
                (b'"' | b'\'', _, b"L" | b"u" | b"U" | b"u8") => return self.quoted(),
                _ => return Tok::Identifier,
            }
        }
    }

    fn punctuator(&mut self) -> Tok {
        use Tok::*;
        let (kind, length) = match (self.peek(0), self.peek(1), self.peek(2)) {
            (b'.', b'.', b'.') => (Ellipsis, 3),
            (b'<', b'<', b'=') => (ShlAssign, 3),
            (b'>', b'>', b'=') => (ShrAssign, 3),
            (b'<', b':', _) => (LBracket, 2),
            (b':', b'>', _) => (RBracket, 2),
            (b'<', b'%', _) => (LBrace, 2),
            (b'%', b'>', _) => (RBrace, 2),
            (b'-', b'>', _) => (Arrow, 2),
            (b'+', b'+', _) => (PlusPlus, 2),
            (b'-', b'-', _) => (MinusMinus, 2),
            (b'<', b'<', _) => (Shl, 2),
            (b'>', b'>', _) => (Shr, 2),
            (b'<', b'=', _) => (Le, 2),
            (b'>', b'=', _) => (Ge, 2),
            (b'=', b'=', _) => (EqEq, 2),
            (b'!', b'=', _) => (Ne, 2),
            (b'&', b'&', _) => (AmpAmp, 2),
            (b'|', b'|', _) => (PipePipe, 2),
            (b'*', b'=', _) => (StarAssign, 2),
            (b'/', b'=', _) => (SlashAssign, 2),
            (b'%', b'=', _) => (PercentAssign, 2),
            (b'+', b'=', _) => (PlusAssign, 2),
            (b'-', b'=', _) => (MinusAssign, 2),
            (b'&', b'=', _) => (AmpAssign, 2),
            (b'^', b'=', _) => (CaretAssign, 2),
            (b'|', b'=', _) => (PipeAssign, 2),
            (b'(', ..) => (LParen, 1),
            (b')', ..) => (RParen, 1),
            (b'[', ..) => (LBracket, 1),
            (b']', ..) => (RBracket, 1),
            (b'{', ..) => (LBrace, 1),
            (b'}', ..) => (RBrace, 1),
            (b'.', ..) => (Dot, 1),
            (b',', ..) => (Comma, 1),
            (b';', ..) => (Semicolon, 1),
            (b':', ..) => (Colon, 1),
            (b'?', ..) => (Question, 1),
            (b'&', ..) => (Amp, 1),
            (b'*', ..) => (Star, 1),
            (b'+', ..) => (Plus, 1),
            (b'-', ..) => (Minus, 1),
            (b'~', ..) => (Tilde, 1),
            (b'!', ..) => (Bang, 1),
            (b'/', ..) => (Slash, 1),
            (b'%', ..) => (Percent, 1),
            (b'<', ..) => (Lt, 1),
            (b'>', ..) => (Gt, 1),
            (b'^', ..) => (Caret, 1),
            (b'|', ..) => (Pipe, 1),
            (b'=', ..) => (Assign, 1),
            _ => (Stray, 1),
        };
        self.at += length;
        kind
    }
}

impl Iterator for Scanner<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        self.skip_space();
        let (start, line) = (self.at, self.line);
        let kind = match (*self.text.get(start)?, self.peek(1)) {
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number(),
            (byte, _) if is_word_byte(byte) => self.word(),
            (b'\\', b'u' | b'U') => self.word(),
            (b'"' | b'\'', _) => self.quoted(),
            (b'/', b'*') => self.block_comment(),
            (b'/', b'/') => self.line_comment(),
            (b'#', _) | (b'%', b':') if self.at_line_start => self.directive(),
            _ => self.punctuator(),
        };
        self.at_line_start &= kind == Tok::Comment;
        Some(Lexeme { kind, start, end: self.at, line })
    }
}
