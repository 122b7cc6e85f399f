//! What the grammar reports as it walks a value. Whatever a visitor leaves unread is skipped.

use super::error::Result;
use super::module::{ModuleId, ModuleItem};
use super::source::Source;
use super::stream::StreamPart;
use super::text::Text;
use super::types::Packed;

/// | Value | Calls |
/// |---|---|
/// | string | `string` |
/// | list, set | `member` for each element |
/// | sorted set | `member`, then `score` or `score_text` |
/// | hash | `field`, `value`, `end_field` |
/// | array | `array_cursor`; then `array_index`, `member` |
/// | stream | `packed` for each node, whose entries are `stream`, `field`, `value`; then `stream` |
/// | module | `module`; then `module_item` or `module_text` |
///
/// Packed elements arrive only if `packed` passes its text on to [`unpack`](super::unpack).
#[allow(unused_variables)]
pub trait Visitor {
    /// Set if the visitor wants nothing at all.
    const SKIPS: bool = false;

    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }

    /// The number of elements or nodes that the dump claims will follow. Not for a lone container.
    fn count(&mut self, count: u64) {}

    /// A packed container: a whole value, or a node of a list or stream.
    fn packed<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }

    /// A list element so long that it is a node by itself.
    fn plain_node<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.member(text)
    }

    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }

    fn score(&mut self, score: f64) -> Result<()> {
        Ok(())
    }

    fn score_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }

    /// Ends a hash field, with its expiry in Unix milliseconds.
    fn end_field(&mut self, expiry: Option<i64>) -> Result<()> {
        Ok(())
    }

    fn stream(&mut self, part: StreamPart<'_>) -> Result<()> {
        Ok(())
    }

    /// The index just before the array's next insert position.
    fn array_cursor(&mut self, cursor: Option<u64>) -> Result<()> {
        Ok(())
    }

    /// `inline` elements are numbers or short texts that the server keeps inside a pointer.
    fn array_index(&mut self, index: u64, inline: bool) -> Result<()> {
        Ok(())
    }

    fn module(&mut self, id: ModuleId) -> Result<()> {
        Ok(())
    }

    fn module_item(&mut self, item: ModuleItem) {}

    fn module_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        Ok(())
    }
}

/// Implements `packed` and `score_text` for a visitor that wants elements whatever their encoding.
/// The argument is the way to its field with room to decompress in.
#[cfg(feature = "cli")]
macro_rules! unpacking {
    ($($scratch:ident).+) => {
        fn packed<S: $crate::rdb::Source>(
            &mut self,
            packed: $crate::rdb::Packed,
            text: &mut $crate::rdb::Text<'_, S>,
        ) -> $crate::rdb::Result<()> {
            let mut scratch = std::mem::take(&mut self.$($scratch).+);
            $crate::rdb::unpack(packed, text, &mut scratch, self)?;
            self.$($scratch).+ = scratch;
            Ok(())
        }

        fn score_text<S: $crate::rdb::Source>(
            &mut self,
            text: &mut $crate::rdb::Text<'_, S>,
        ) -> $crate::rdb::Result<()> {
            self.score(text.float()?)
        }
    };
}
#[cfg(feature = "cli")]
pub(crate) use unpacking;

/// Finds the end of a value, and nothing else.
pub struct Skip;

impl Visitor for Skip {
    const SKIPS: bool = true;
}

/// A closure that passes a text to one method of a visitor. Left to itself, the compiler makes it
/// a call for each element.
macro_rules! visit {
    ($visitor:ident.$method:ident) => {
        #[inline(always)]
        |text| $visitor.$method(text)
    };
}
pub(super) use visit;
