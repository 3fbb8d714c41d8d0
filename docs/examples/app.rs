//! Finds the longest Collatz chain. Something to profile.

#[inline(never)]
fn chain_length(mut number: u64) -> u32 {
    let mut length = 1;
    while number > 1 {
        number = if number % 2 == 1 { 3 * number + 1 } else { number / 2 };
        length += 1;
    }
    length
}

fn main() {
    println!("{}", (1..1_000_000).map(chain_length).max().unwrap());
}
