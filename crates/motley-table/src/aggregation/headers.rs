//! Classifies the columns of order lines by keywords in their headers. Conclusive evidence from the
//! values takes precedence over these heuristics.

use crate::name_words::split_name_words;
use crate::read::find_entity_noun;

const ORDER_NOUNS: &str = "order invoice transaction";
/// Nouns that denote an order only before an identifier suffix: `bill` alone is an amount.
const SUFFIXED_ORDER_NOUNS: &str = "receipt basket cart bill purchase booking";
const IDENTIFIER_SUFFIXES: &str = "id no nr num number code key ref reference";
const PRODUCT_STEMS: &str = "product item article sku stock";

const QUANTITY_STEMS: &str = "qty quantit units pcs pieces menge anzahl cantidad aantal qte qté";
/// A quantity header that contains one of these stems is not the quantity sold.
const INVENTORY_STEMS: &str = "stock avail inventory hand return backorder reorder cancel perunit";
/// Words that denote a quantity if the header has no other word, as in `n` and `number of items`.
const COUNT_WORDS: &str = "n q no num number of count item items sold ordered";
/// Words that denote a quantity only if the price header is explicitly per unit.
const MEASURE_WORDS: &str =
    "hours nights days seats tickets weight kg volume litres liters gallons";

const PRICE_STEMS: &str = "price preis prix precio prezzo prijs preço";
const PER_UNIT_WORDS: &str = "unit each per rate unitaire unitario einzelpreis";
const RATE_PREFIXES: &str = "unit item hourly daily nightly";
/// A price header that contains one of these stems is not the price paid.
const LIST_PRICE_STEMS: &str = "list retail regular original manufactur cost msrp rrp";
const EXTENDED_WORDS: &str = "ext extended line";
const TOTAL_STEMS: &str = "total gesamt summe totaal";
const AMOUNT_STEMS: &str = "amount amt betrag montant importe bedrag";
const SALES_STEMS: &str = "sales umsatz ventas omzet";
const LINE_STEMS: &str = "line item product position";
const ORDER_LEVEL_STEMS: &str = "order invoice transaction receipt basket cart bill grand";
const ADJUSTMENT_STEMS: &str = "discount shipping freight postage delivery refund coupon";
const ADJUSTMENT_WORDS: &str = "tax taxes vat gst tip fee fees";
/// With one of these words, an adjustment term only qualifies the amount, as in `total incl. tax`.
const QUALIFIER_WORDS: &str =
    "inc incl including ex excl excluding with without before after pre net discounted";

/// The meaning of a numeric column's header, ordered from least to most likely to be a line's
/// amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AmountHeader {
    /// Tax, shipping or a discount.
    Adjustment,
    Quantity,
    Unknown,
    ListPrice,
    Cost,
    Price,
    /// A price whose header is explicitly per unit.
    UnitPrice,
    Value,
    Paid,
    Total,
    Amount,
    Revenue,
    Sales,
}

/// How clearly a header names the quantity of a line, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum QuantityHeader {
    Measure,
    Count,
    Quantity,
}

/// A column name split into lowercase words.
pub(crate) struct HeaderWords {
    words: Vec<String>,
    concatenated_words: String,
}

impl HeaderWords {
    /// Splits the column `name` into words.
    pub(crate) fn new(name: &str) -> Self {
        let words = split_name_words(name);
        Self { concatenated_words: words.concat(), words }
    }

    /// Returns the kind of amount that the header denotes.
    pub(crate) fn classify_amount(&self) -> AmountHeader {
        let is_adjustment = self.has_stem(ADJUSTMENT_STEMS) || self.has_word(ADJUSTMENT_WORDS);
        if is_adjustment && !self.has_word(QUALIFIER_WORDS) {
            return AmountHeader::Adjustment;
        }
        let is_price = self.has_stem(PRICE_STEMS);
        let is_money = self.is_money();
        let is_rate = self
            .concatenated_words
            .strip_suffix("rate")
            .is_some_and(|prefix| prefix.is_empty() || contains_word(RATE_PREFIXES, prefix));
        let is_per_unit =
            self.has_word(PER_UNIT_WORDS) || self.has_stem("unitprice unitcost priceeach");
        let is_extended = self.has_word(EXTENDED_WORDS) && !is_per_unit && !self.has_word("item");
        match () {
            _ if self.has_stem(QUANTITY_STEMS) && !is_money => AmountHeader::Quantity,
            _ if is_price && (self.is_total() || is_extended) => AmountHeader::Total,
            _ if (is_price || is_per_unit && is_money) && self.has_stem(LIST_PRICE_STEMS) => {
                AmountHeader::ListPrice
            }
            _ if is_per_unit && is_money || is_rate || self.concatenated_words == "each" => {
                AmountHeader::UnitPrice
            }
            _ if is_price => AmountHeader::Price,
            _ if self.has_stem(SALES_STEMS) => AmountHeader::Sales,
            _ if self.has_stem("revenue") => AmountHeader::Revenue,
            _ if self.has_stem(AMOUNT_STEMS) => AmountHeader::Amount,
            _ if self.is_total() => AmountHeader::Total,
            _ if self.has_stem("paid spend spent") => AmountHeader::Paid,
            _ if self.has_stem("value") => AmountHeader::Value,
            _ if self.has_stem("cost") => AmountHeader::Cost,
            _ => AmountHeader::Unknown,
        }
    }

    /// Returns the kind of quantity that the header denotes, or `None` if it is not a quantity
    /// sold.
    pub(crate) fn classify_quantity(&self) -> Option<QuantityHeader> {
        if self.classify_amount() == AmountHeader::Quantity {
            return (!self.has_stem(INVENTORY_STEMS)).then_some(QuantityHeader::Quantity);
        }
        let is_count = self.words.iter().all(|word| contains_word(COUNT_WORDS, word))
            && self.has_word("n q count items sold ordered");
        match is_count {
            true => Some(QuantityHeader::Count),
            false => self.has_word(MEASURE_WORDS).then_some(QuantityHeader::Measure),
        }
    }

    /// Returns whether the header contains a term for a sum of money.
    pub(crate) fn is_money(&self) -> bool {
        [PRICE_STEMS, AMOUNT_STEMS, "cost value"].iter().any(|stems| self.has_stem(stems))
    }

    /// Returns whether the header contains a term for a total.
    pub(crate) fn is_total(&self) -> bool {
        self.has_stem(TOTAL_STEMS)
    }

    /// Returns whether the header denotes a value of the whole order, such as `order_total`.
    pub(crate) fn is_order_level(&self) -> bool {
        self.has_stem(ORDER_LEVEL_STEMS)
            && !self.is_line_level()
            && self.classify_amount() >= AmountHeader::Cost
    }

    /// Returns whether the header denotes a value of one line, such as `item_total`.
    pub(crate) fn is_line_level(&self) -> bool {
        self.has_stem(LINE_STEMS) && !self.has_stem("online")
    }

    /// Returns whether a numeric column with this header may identify a product.
    pub(crate) fn is_product_code(&self) -> bool {
        self.classify_amount() == AmountHeader::Unknown
            && self.classify_quantity().is_none()
            && (self.has_stem(PRODUCT_STEMS) || self.has_word(IDENTIFIER_SUFFIXES))
    }

    fn has_word(&self, keywords: &str) -> bool {
        self.words.iter().any(|word| contains_word(keywords, word))
    }

    /// Returns whether any of `keywords` is a substring of the header, since a header such as
    /// `QUANTITYORDERED` is one word.
    fn has_stem(&self, keywords: &str) -> bool {
        keywords.split_whitespace().any(|stem| self.concatenated_words.contains(stem))
    }
}

/// Returns the noun of a column `name` that identifies orders: `invoice` for `InvoiceNo`.
pub(crate) fn find_order_noun(name: &str) -> Option<&'static str> {
    let HeaderWords { concatenated_words, .. } = HeaderWords::new(name);
    let has_suffix = |noun: &str| {
        concatenated_words
            .strip_prefix(noun)
            .is_some_and(|suffix| contains_word(IDENTIFIER_SUFFIXES, suffix))
    };
    ORDER_NOUNS
        .split_whitespace()
        .find(|&noun| {
            concatenated_words == noun || has_suffix(noun) || find_entity_noun(name) == Some(noun)
        })
        .or_else(|| SUFFIXED_ORDER_NOUNS.split_whitespace().find(|noun| has_suffix(noun)))
}

fn contains_word(keywords: &str, word: &str) -> bool {
    keywords.split_whitespace().any(|keyword| keyword == word)
}

#[cfg(test)]
mod tests {
    use super::AmountHeader::*;
    use super::*;

    #[test]
    fn classify_amount_maps_keywords_to_header_kinds() {
        for (name, expected) in [
            ("PRICEEACH", UnitPrice),
            ("unit_amount", UnitPrice),
            ("Sales Price", Price),
            ("Lineitem price", Price),
            ("Manufacturing Price", ListPrice),
            ("ExtendedPrice", Total),
            ("total incl. tax", Total),
            ("total_quantity", Quantity),
            ("shipping_amount", Adjustment),
            ("tax_rate", Adjustment),
            ("heart_rate", Unknown),
        ] {
            assert_eq!(HeaderWords::new(name).classify_amount(), expected, "{name}");
        }
    }
}
