//! Encoders of the containers that a dump holds inside one string.

/// The value of `text`, if it is an integer as the server would print it.
pub fn as_integer(text: &[u8]) -> Option<i64> {
    let number: i64 = std::str::from_utf8(text).ok()?.parse().ok()?;
    (number.to_string().as_bytes() == text).then_some(number)
}

pub fn fits(number: i64, bits: usize) -> bool {
    matches!(number >> (bits - 1), 0 | -1)
}

/// The first of `widths` (tag, bytes) that holds `number`: the tag, then the number.
pub fn tagged(number: i64, widths: &[(u8, usize)]) -> Option<Vec<u8>> {
    let &(tag, bytes) = widths.iter().find(|(_, bytes)| fits(number, 8 * bytes))?;
    Some([&[tag], &number.to_le_bytes()[..bytes]].concat())
}

/// From 65,535 on, a reader has to walk the entries to count them.
fn header_count(count: usize) -> [u8; 2] {
    u16::try_from(count).unwrap_or(u16::MAX).to_le_bytes()
}

pub fn listpack(entries: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut body = Vec::new();
    for entry in entries {
        let encoded = listpack_entry(entry.as_ref());
        body.extend_from_slice(&encoded);
        let groups = encoded.len().ilog2() / 7 + 1;
        for group in (0..groups).rev() {
            let continued = if group + 1 == groups { 0 } else { 0x80 };
            body.push((encoded.len() >> (7 * group)) as u8 & 0x7f | continued);
        }
    }
    let total = body.len() as u32 + 7;
    [&total.to_le_bytes()[..], &header_count(entries.len()), &body, &[0xff]].concat()
}

fn listpack_entry(text: &[u8]) -> Vec<u8> {
    match (as_integer(text), text.len()) {
        (Some(n @ 0..128), _) => vec![n as u8],
        (Some(n), _) if fits(n, 13) => vec![0xc0 | (n >> 8) as u8 & 0x1f, n as u8],
        (Some(n), _) => tagged(n, &[(0xf1, 2), (0xf2, 3), (0xf3, 4), (0xf4, 8)]).unwrap(),
        (None, size @ ..64) => [&[0x80 | size as u8], text].concat(),
        (None, size @ ..4096) => [&[0xe0 | (size >> 8) as u8, size as u8], text].concat(),
        (None, size) => [&[0xf0][..], &(size as u32).to_le_bytes(), text].concat(),
    }
}

pub fn ziplist(entries: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let (mut body, mut last) = (Vec::new(), 0);
    for entry in entries {
        let previous = body.len() - last;
        last = body.len();
        body.extend(short_or_long(previous));
        body.extend_from_slice(&ziplist_entry(entry.as_ref()));
    }
    let offsets = [body.len() as u32 + 11, last as u32 + 10].map(u32::to_le_bytes).concat();
    [&offsets[..], &header_count(entries.len()), &body, &[0xff]].concat()
}

fn ziplist_entry(text: &[u8]) -> Vec<u8> {
    const WIDTHS: [(u8, usize); 5] = [(0xfe, 1), (0xc0, 2), (0xf0, 3), (0xd0, 4), (0xe0, 8)];
    match as_integer(text) {
        Some(n @ 0..13) => vec![0xf1 + n as u8],
        Some(n) => tagged(n, &WIDTHS).unwrap(),
        // A ziplist spells the size of a string as a dump spells a length.
        None => [&super::length(text.len() as u64), text].concat(),
    }
}

/// A size in a zipmap, or that of the previous entry in a ziplist.
fn short_or_long(size: usize) -> Vec<u8> {
    match size {
        ..254 => vec![size as u8],
        _ => [&[0xfe][..], &(size as u32).to_le_bytes()].concat(),
    }
}

pub fn intset(members: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut numbers: Vec<_> = members.iter().map(|m| as_integer(m.as_ref()).unwrap()).collect();
    numbers.sort_unstable();
    let holds_all = |width: &usize| numbers.iter().all(|&number| fits(number, 8 * width));
    let width = [2, 4, 8].into_iter().find(holds_all).unwrap();
    let mut bytes = [width as u32, numbers.len() as u32].map(u32::to_le_bytes).concat();
    numbers.iter().for_each(|number| bytes.extend_from_slice(&number.to_le_bytes()[..width]));
    bytes
}

/// Fields and values alternate. Values get up to two bytes of slack.
pub fn zipmap(entries: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = vec![(entries.len() / 2).min(254) as u8];
    for (at, pair) in entries.chunks(2).enumerate() {
        let (field, value, slack) = (pair[0].as_ref(), pair[1].as_ref(), at % 3);
        bytes.extend([&short_or_long(field.len()), field, &short_or_long(value.len())].concat());
        bytes.extend([&[slack as u8], value, &[0; 2][..slack]].concat());
    }
    bytes.push(0xff);
    bytes
}
