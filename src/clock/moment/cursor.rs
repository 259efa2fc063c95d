//! The part of a text that is still to be read. Letter case makes no difference to it.

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    pub fn eat(&mut self, prefix: &str) -> bool {
        let split = self.0.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix));
        split.map(|(_, rest)| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()));
        taken
    }

    pub fn digits(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_digit())
    }

    /// One or more digits, right after `mark`.
    pub fn digits_after(&mut self, mark: &str) -> Option<&'a str> {
        self.attempt(|text| text.expect(mark).map(|()| text.digits()).filter(|digits| !digits.is_empty()))
    }

    /// The next word, if it is one of these.
    pub fn word(&mut self, words: &[&'static str]) -> Option<&'static str> {
        self.attempt(|text| {
            let found = text.take_while(char::is_alphabetic);
            words.iter().copied().find(|word| word.eq_ignore_ascii_case(found))
        })
    }

    /// Like `eat`, but the words must not run on into more letters.
    pub fn phrase(&mut self, words: &str) -> bool {
        self.attempt(|text| (text.eat(words) && !text.0.starts_with(char::is_alphabetic)).then_some(())).is_some()
    }

    /// The text between two brackets.
    pub fn enclosed(&mut self, open: &str, close: char) -> Option<&'a str> {
        self.expect(open)?;
        let inner;
        (inner, self.0) = self.0.split_once(close)?;
        Some(inner)
    }

    /// Moves on only if `read` finds something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Cursor<'a>) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }
}
