//! Decompresses Zstandard pages in pure Rust. The codec of the `parquet` crate is written in C and
//! would need a C compiler for WebAssembly, so pages are read as uncompressed and decompressed
//! here.

use std::io::Read;

use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use ruzstd::decoding::StreamingDecoder;

/// Wraps a page reader, and decompresses each page up to `max_bytes`.
pub struct ZstdPageReader<P> {
    pub pages: P,
    pub max_bytes: u64,
}

impl<P: PageReader> PageReader for ZstdPageReader<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.pages.get_next_page()? else { return Ok(None) };
        let (bytes, uncompressed_length) = match &mut page {
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(Some(page)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, (*def_levels_byte_len + *rep_levels_byte_len) as usize)
            }
        };
        let (levels, mut compressed_bytes) = bytes.split_at(uncompressed_length);
        let mut decompressed_bytes = levels.to_vec();
        while !compressed_bytes.is_empty() && decompressed_bytes.len() as u64 <= self.max_bytes {
            let frame = StreamingDecoder::new(&mut compressed_bytes);
            let frame = frame.map_err(|error| ParquetError::General(error.to_string()))?;
            frame.take(self.max_bytes + 1).read_to_end(&mut decompressed_bytes)?;
        }
        if decompressed_bytes.len() as u64 > self.max_bytes {
            return Err(ParquetError::General("a page is too large once unpacked".to_owned()));
        }
        *bytes = decompressed_bytes.into();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl<P: PageReader> Iterator for ZstdPageReader<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
