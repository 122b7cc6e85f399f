//! Seeded keyspaces, as commands for a real server: `server.fill(shapes::every_shape, seed, 1.0)`.

pub mod names;
pub mod production;
pub mod shapes;

use fastrand::Rng;

use super::server::Feed;

/// The last argument scales the number of keys.
pub type Workload = fn(&mut Feed, &mut Rng, f64);

/// 2035-01-01. No expiry is earlier, so a server that loads a dump keeps all its keys.
pub const FAR_FUTURE_MS: i64 = 2_051_222_400_000;

const WORDS: [&str; 32] = [
    "basket", "invoice", "parcel", "refund", "coupon", "review", "stock", "blue", "cotton",
    "large", "express", "paid", "open", "north", "kettle", "lamp", "garden", "winter", "offer",
    "a", "in", "to", "for", "is", "not", "your", "Zürich", "São", "商品", "库存", "配送", "ok",
];

/// A time in the first week of 2035.
pub fn expiry(rng: &mut Rng) -> i64 {
    FAR_FUTURE_MS + rng.i64(0..7 * 86_400_000)
}

/// Random hexadecimal digits.
pub fn token(rng: &mut Rng, length: usize) -> String {
    let mut text = String::with_capacity(length + 32);
    while text.len() < length {
        text += &format!("{:032x}", rng.u128(..));
    }
    text.truncate(length);
    text
}

pub fn phrase(rng: &mut Rng, words: usize) -> String {
    several(words, || pick(rng, &WORDS)).join(" ")
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn several<T>(count: usize, make: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(make).take(count).collect()
}

/// A number from 1 to `most`, as likely to have one count of digits as another.
pub fn any_magnitude(rng: &mut Rng, most: usize) -> usize {
    (most as f64).powf(rng.f64()).round() as usize
}

/// At least 1.
pub fn scaled(count: usize, scale: f64) -> usize {
    (count as f64 * scale).ceil() as usize
}
