//! Fuzz target that parses arbitrary text input and checks the reader's invariants.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use motley_test_support::reader_invariants::check_one_configuration;

fuzz_target!(|bytes: &[u8]| -> Corpus {
    // Archives and workbooks are parsed by other crates, and each takes about as long as 100 text
    // inputs. The property tests cover them by corrupting real files.
    if matches!(bytes, [b'P', b'K', ..] | [0x1F, 0x8B, ..] | [0xD0, 0xCF, ..]) {
        return Corpus::Reject;
    }
    check_one_configuration(bytes);
    Corpus::Keep
});
