use std::collections::BTreeMap;

fn word(mut seed: u32) -> String {
    let mut text = String::new();
    while seed > 0 {
        text.push((b'a' + (seed % 7) as u8) as char);
        seed /= 7;
    }
    text
}

fn main() {
    let mut counts: BTreeMap<String, u32> = BTreeMap::new();
    for i in 0..20_000u32 {
        *counts.entry(word(i.wrapping_mul(2654435761) >> 21)).or_insert(0) += 1;
    }
    let mut ranked: Vec<_> = counts.iter().collect();
    ranked.sort_by_key(|entry| (entry.1, entry.0.len()));
    println!("{:?}", ranked.last());
}
