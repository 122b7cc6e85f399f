//! The grammar of one value.

use super::error::{Fault, Result};
use super::source::Source;
use super::text::{Form, Text, as_score, lend_bytes};
use super::types::{Container, Layout, Packed, ValueType};
use super::visitor::{Visitor, visit};
use super::{module, stream};

/// Reads one value to its end, and reports its parts to `visitor`.
#[inline(always)]
pub fn walk<S: Source, V: Visitor>(
    value_type: ValueType,
    source: &mut S,
    visitor: &mut V,
) -> Result<()> {
    // Strings are most of most dumps, so their path is inlined into the caller's loop.
    if value_type == ValueType::String {
        return if V::SKIPS {
            Text::skip(source)
        } else {
            Text::read(source, visit!(visitor.string))
        };
    }
    source.aside(|source| collection(value_type, source, visitor))
}

#[inline(never)]
fn collection<S: Source, V: Visitor>(
    value_type: ValueType,
    source: &mut S,
    visitor: &mut V,
) -> Result<()> {
    use ValueType::*;
    if let Some(packed) = value_type.packed() {
        if value_type == HashListpackEx {
            // The earliest expiry, which is unreliable; the loader discards it too.
            source.milliseconds()?;
        }
        return Text::read(source, |text| visitor.packed(packed, text));
    }
    match value_type {
        LinkedList | Set => repeat(
            source,
            visitor,
            #[inline(always)]
            |source, visitor| member(source, visitor),
        ),
        Zset => repeat(
            source,
            visitor,
            #[inline(always)]
            |source, visitor| {
                member(source, visitor)?;
                visitor.score(as_score(f64::from_le_bytes(source.array()?))?)
            },
        ),
        ZsetWithTextScores => repeat(source, visitor, |source, visitor| {
            member(source, visitor)?;
            text_score(source, visitor)
        }),
        Hash => repeat(
            source,
            visitor,
            #[inline(always)]
            |source, visitor| {
                pair(source, visitor)?;
                visitor.end_field(None)
            },
        ),
        HashWithExpiriesPreGa => fields_after_expiries(source, visitor, 0),
        HashWithExpiries => {
            let earliest = source.milliseconds()?;
            fields_after_expiries(source, visitor, earliest.wrapping_sub(1))
        }
        ValkeyHashWithExpiries => repeat(source, visitor, |source, visitor| {
            pair(source, visitor)?;
            visitor.end_field(Some(source.milliseconds()?).filter(|time| *time != -1))
        }),
        QuicklistOfZiplists => repeat(source, visitor, |source, visitor| {
            list_node(Container::Ziplist, source, visitor)
        }),
        Quicklist => repeat(source, visitor, |source, visitor| match source.length()? {
            1 => Text::read(source, |text| visitor.plain_node(text)),
            2 => list_node(Container::Listpack, source, visitor),
            _ => Err(Fault::damaged("a list node is neither plain nor packed")),
        }),
        Array => array(source, visitor),
        Module => module::value(source, visitor),
        _ => stream::value(value_type, source, visitor),
    }
}

/// Each round consumes input, so a count that is a lie ends with the input.
#[inline(always)]
pub(super) fn repeat<S: Source, V: Visitor>(
    source: &mut S,
    visitor: &mut V,
    element: impl Fn(&mut S, &mut V) -> Result<()>,
) -> Result<()> {
    let count = source.length()?;
    visitor.count(count);
    source.aside(
        #[inline(always)]
        |source| {
            for _ in 0..count {
                element(source, visitor)?;
            }
            Ok(())
        },
    )
}

#[inline(always)]
fn member<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    Text::read(source, visit!(visitor.member))
}

#[inline(always)]
fn pair<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    Text::read(source, visit!(visitor.field))?;
    Text::read(source, visit!(visitor.value))
}

fn fields_after_expiries<S: Source, V: Visitor>(
    source: &mut S,
    visitor: &mut V,
    base: i64,
) -> Result<()> {
    repeat(source, visitor, |source, visitor| {
        let delta = source.length()?;
        pair(source, visitor)?;
        visitor.end_field((delta != 0).then(|| base.wrapping_add_unsigned(delta)))
    })
}

#[inline(always)]
fn list_node<S: Source, V: Visitor>(
    container: Container,
    source: &mut S,
    visitor: &mut V,
) -> Result<()> {
    Text::read(source, |text| visitor.packed(Packed { container, layout: Layout::Members }, text))
}

fn text_score<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    match source.array()? {
        [253] => Err(Fault::damaged("a score is not a number")),
        [254] => visitor.score(f64::INFINITY),
        [255] => visitor.score(f64::NEG_INFINITY),
        [len] => Text::lend(source, Form::Raw(len.into()), |text| visitor.score_text(text)),
    }
}

fn array<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    let count = source.length()?;
    visitor.count(count);
    let cursor = match source.length()? {
        0 => None,
        1 => Some(source.length()?),
        _ => return Err(Fault::damaged("an array has an invalid cursor flag")),
    };
    visitor.array_cursor(cursor)?;
    for _ in 0..count {
        let (index, tag) = (source.length()?, source.length()?);
        visitor.array_index(index, tag != 0)?;
        match tag {
            0 | 3 => member(source, visitor)?,
            1 => {
                let number = Form::Integer(i64::from_le_bytes(source.array()?));
                Text::lend(source, number, visit!(visitor.member))?;
            }
            2 => {
                // Only text that prints back the same is stored as a float, as `3.0` or `3.5`.
                let number = f64::from_le_bytes(source.array()?);
                let text =
                    if number.fract() == 0.0 { format!("{number:.1}") } else { number.to_string() };
                lend_bytes(text.as_bytes(), visit!(visitor.member))?;
            }
            _ => return Err(Fault::damaged("an array element has an invalid tag")),
        }
    }
    Ok(())
}
