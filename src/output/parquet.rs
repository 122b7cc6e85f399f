//! Parquet. Row groups are encoded side by side, and hold the same rows at any thread count.

use std::io::{self, Write};
use std::mem;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical, ZstdLevel};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{SchemaDescriptor, Type};
use rayon::prelude::*;

use super::{name, time};
use crate::report::{Cell, Column, Kind, Rows};

/// The pages of rows that make one row group: over 100,000 keys with usual names.
const GROUP_BYTES: usize = 8 << 20;
/// Each thread holds a row group, so this bounds the memory.
const MOST_THREADS: usize = 4;
/// The start of 1900. Spark refuses earlier times, and one past 9999 fails a whole query in Python.
const EARLIEST: i64 = -2_208_988_800_000;

pub fn write(rows: &impl Rows, threads: usize, out: &mut (impl Write + Send)) -> io::Result<()> {
    write_groups(rows, threads.min(MOST_THREADS), out).map_err(|error| match error {
        // The kind tells a closed pipe from a full disk.
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        error => error.into(),
    })
}

fn write_groups<R: Rows>(rows: &R, threads: usize, out: &mut (impl Write + Send)) -> Result<()> {
    let fields = rows.columns().iter().map(field).collect::<Result<_>>()?;
    let root = Arc::new(Type::group_type_builder("rdbprof").with_fields(fields).build()?);
    let (schema, properties) = (SchemaDescriptor::new(root.clone()), Arc::new(properties()));
    let mut file = SerializedFileWriter::new(out, root, properties.clone())?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(io::Error::other)?;
    let mut pages = rows.pages().fuse();
    loop {
        let groups = (0..threads).map(|_| next_group::<R>(&mut pages));
        let mut groups = groups.collect::<io::Result<Vec<_>>>()?;
        groups.retain(|pages| !pages.is_empty());
        if groups.is_empty() {
            return file.close().map(drop);
        }
        let encode = |pages: Vec<_>| encode_group(rows, &pages, &schema, &properties);
        for chunks in
            pool.install(|| groups.into_par_iter().map(encode).collect::<Result<Vec<_>>>())?
        {
            if chunks.iter().all(|(_, chunk)| chunk.rows_written == 0) {
                continue;
            }
            let mut group = file.next_row_group()?;
            chunks.into_iter().try_for_each(|(bytes, chunk)| group.append_column(&bytes, chunk))?;
            group.close()?;
        }
    }
}

fn next_group<R: Rows>(
    pages: &mut impl Iterator<Item = io::Result<R::Page>>,
) -> io::Result<Vec<R::Page>> {
    let (mut group, mut bytes) = (Vec::new(), 0);
    while bytes < GROUP_BYTES
        && let Some(page) = pages.next().transpose()?
    {
        bytes += R::bytes_in(&page);
        group.push(page);
    }
    Ok(group)
}

fn field(column: &Column) -> Result<Arc<Type>> {
    let (physical, logical) = match column.kind {
        Kind::Text | Kind::Name => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Kind::Number | Kind::Share | Kind::Bar => (Physical::DOUBLE, None),
        Kind::Time => (Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MILLIS))),
        _ => (Physical::INT64, None),
    };
    let field = Type::primitive_type_builder(column.name, physical).with_logical_type(logical);
    field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
}

fn properties() -> WriterProperties {
    WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        // Names never repeat, so give up on a dictionary early.
        .set_dictionary_page_size_limit(32 << 10)
        .set_data_page_size_limit(256 << 10)
        .build()
}

/// The bytes of each column, with what the footer says of them.
fn encode_group<R: Rows>(
    rows: &R,
    pages: &[R::Page],
    schema: &SchemaDescriptor,
    properties: &Arc<WriterProperties>,
) -> Result<Vec<(Bytes, ColumnCloseResult)>> {
    let mut sinks = Vec::from_iter(rows.columns().iter().map(|_| TrackedWrite::new(Vec::new())));
    let mut writers = Vec::from_iter(schema.columns().iter().zip(&mut sinks).map(|(of, sink)| {
        get_column_writer(of.clone(), properties.clone(), Box::new(SerializedPageWriter::new(sink)))
    }));
    let mut batches = vec![Batch::default(); writers.len()];
    for page in pages {
        rows.each_in(page, |row| {
            let cells = rows.columns().iter().zip(row);
            batches.iter_mut().zip(cells).for_each(|(batch, (of, cell))| batch.add(of.kind, *cell));
            Ok(())
        })?;
        batches.iter_mut().zip(&mut writers).try_for_each(|(batch, to)| batch.empty_into(to))?;
    }
    let closed: Vec<_> = writers.into_iter().map(ColumnWriter::close).collect::<Result<_>>()?;
    sinks
        .into_iter()
        .zip(closed)
        .map(|(sink, chunk)| Ok((sink.into_inner()?.into(), chunk)))
        .collect()
}

/// One column of one page of rows.
#[derive(Clone, Default)]
struct Batch {
    /// For each row, 1 if it has a value and 0 for null.
    levels: Vec<i16>,
    integers: Vec<i64>,
    floats: Vec<f64>,
    /// The texts, end to end, and the length of each.
    text: Vec<u8>,
    lengths: Vec<usize>,
}

impl Batch {
    #[inline(always)]
    fn add(&mut self, kind: Kind, cell: Cell<'_>) {
        self.levels.push((!matches!(cell, Cell::Empty)).into());
        match (cell, kind) {
            (Cell::Empty, _) => {}
            (Cell::Integer(milliseconds), Kind::Time) => {
                self.integers.push(milliseconds.clamp(EARLIEST, time::YEAR_10000 - 1))
            }
            (Cell::Integer(number), Kind::Number | Kind::Share | Kind::Bar) => {
                self.floats.push(number as f64)
            }
            (Cell::Integer(number), _) => self.integers.push(number),
            (Cell::Float(number), _) => self.floats.push(number),
            (Cell::Text(text), _) => {
                let text = name::typed_as(kind, text);
                self.text.extend_from_slice(text.as_bytes());
                self.lengths.push(text.len());
            }
        }
    }

    fn empty_into(&mut self, writer: &mut ColumnWriter<'_>) -> Result<()> {
        let levels = Some(&self.levels[..]);
        match writer {
            ColumnWriter::Int64ColumnWriter(to) => to.write_batch(&self.integers, levels, None),
            ColumnWriter::DoubleColumnWriter(to) => to.write_batch(&self.floats, levels, None),
            ColumnWriter::ByteArrayColumnWriter(to) => {
                let mut text = Bytes::from(mem::take(&mut self.text));
                let texts = self.lengths.drain(..).map(|len| ByteArray::from(text.split_to(len)));
                to.write_batch(&Vec::from_iter(texts), levels, None)
            }
            _ => unreachable!("`field` gives no other type"),
        }?;
        self.levels.clear();
        self.integers.clear();
        self.floats.clear();
        Ok(())
    }
}
