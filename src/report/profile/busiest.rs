//! Finds the second in which most of a dump's keys expire, exactly and in bounded memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::Second;

const PAGE: u64 = 1024;
/// 97 days of seconds, in 32 MiB. Only the earliest pages with any expiry are kept, which are the
/// same in whatever order the keys come.
const MOST_PAGES: usize = 8192;

/// One for all threads, as the dumps come one after another.
#[derive(Default)]
pub struct Seconds {
    /// The result for each dump before the current one.
    done: Vec<Option<Second>>,
    pages: HashMap<u64, Box<[u32; PAGE as usize]>>,
    numbers: BinaryHeap<u64>,
}

impl Seconds {
    /// `seconds` are Unix times.
    pub fn add(&mut self, dump: usize, seconds: &[u64]) {
        self.of_dumps(dump);
        for &second in seconds {
            let (number, place) = (second / PAGE, (second % PAGE) as usize);
            match self.pages.get_mut(&number) {
                Some(page) => page[place] = page[place].saturating_add(1),
                None => self.open_page(number, place),
            }
        }
    }

    fn open_page(&mut self, number: u64, place: usize) {
        if self.numbers.len() == MOST_PAGES && self.numbers.peek() < Some(&number) {
            return;
        }
        self.pages.entry(number).or_insert_with(|| Box::new([0; PAGE as usize]))[place] = 1;
        self.numbers.push(number);
        if self.numbers.len() > MOST_PAGES {
            self.numbers.pop().and_then(|last| self.pages.remove(&last));
        }
    }

    /// The results for the first `count` dumps, which must have ended.
    pub fn of_dumps(&mut self, count: usize) -> &[Option<Second>] {
        while self.done.len() < count {
            let seconds = self.pages.iter().flat_map(|(number, page)| {
                page.iter().zip(number * PAGE..).map(|(keys, second)| (*keys, Reverse(second)))
            });
            let busiest = seconds.max().map(|(keys, Reverse(second))| Second {
                at: (second * 1000) as i64,
                keys: keys.into(),
            });
            self.done.push(busiest);
            self.pages.clear();
            self.numbers.clear();
        }
        &self.done
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_order_of_keys_does_not_matter() {
        let late = 3 * MOST_PAGES as u64 * PAGE;
        let spread = (0..2 * MOST_PAGES as u64).map(|page| page * PAGE);
        let mut times: Vec<u64> = spread.chain([5000, 5000, late, late, late]).collect();
        let mut seconds = Seconds::default();
        seconds.add(0, &times);
        times.reverse();
        seconds.add(2, &times);
        let busiest = Some(Second { at: 5_000_000, keys: 2 });
        assert_eq!(seconds.of_dumps(3), [busiest, None, busiest]);
    }
}
