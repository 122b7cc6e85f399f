//! Module data, which can be walked without the module because each item is tagged.

use std::fmt::{self, Write};

use super::error::{Fault, Result};
use super::source::Source;
use super::text::Text;
use super::visitor::Visitor;

/// The nine-character name of a module's type, such as `ReJSON-RL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub(crate) u64);

impl ModuleId {
    /// The low ten bits are an encoding version, which does not change what the type is.
    pub(super) fn read(source: &mut impl Source) -> Result<Self> {
        Ok(Self(source.length()? >> 10))
    }

    pub(crate) fn name(self) -> [u8; 9] {
        const ALPHABET: &[u8; 64] =
            b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
        std::array::from_fn(|index| ALPHABET[(self.0 >> (6 * (8 - index)) & 63) as usize])
    }
}

impl fmt::Display for ModuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().into_iter().try_for_each(|letter| f.write_char(letter.into()))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ModuleItem {
    Integer(u64),
    /// The bits of a float of either width.
    Float(u64),
}

pub(super) fn value<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    visitor.module(ModuleId::read(source)?)?;
    items(source, visitor)
}

pub(super) fn items<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    loop {
        match source.length()? {
            0 => return Ok(()),
            1 | 2 => visitor.module_item(ModuleItem::Integer(source.length()?)),
            3 => visitor.module_item(ModuleItem::Float(u32::from_le_bytes(source.array()?).into())),
            4 => visitor.module_item(ModuleItem::Float(u64::from_le_bytes(source.array()?))),
            5 => Text::read(source, |text| visitor.module_text(text))?,
            _ => return Err(Fault::damaged("module data has an item of unknown kind")),
        }
    }
}
