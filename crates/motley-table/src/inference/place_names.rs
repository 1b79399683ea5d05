//! Names of places, which identify a location column that has an uninformative header.

use crate::data::normalize_level;

const US_STATES: &str = "alabama,alaska,arizona,arkansas,california,colorado,connecticut,delaware,\
    florida,georgia,hawaii,idaho,illinois,indiana,iowa,kansas,kentucky,louisiana,maine,maryland,\
    massachusetts,michigan,minnesota,mississippi,missouri,montana,nebraska,nevada,new hampshire,\
    new jersey,new mexico,new york,north carolina,north dakota,ohio,oklahoma,oregon,pennsylvania,\
    rhode island,south carolina,south dakota,tennessee,texas,utah,vermont,virginia,washington,\
    west virginia,wisconsin,wyoming";
const US_STATE_CODES: &str = "al,ak,az,ar,ca,co,ct,de,fl,ga,hi,id,il,in,ia,ks,ky,la,me,md,ma,mi,mn,\
    ms,mo,mt,ne,nv,nh,nj,nm,ny,nc,nd,oh,ok,or,pa,ri,sc,sd,tn,tx,ut,vt,va,wa,wv,wi,wy";
const COUNTRIES: &str = "algeria,argentina,australia,austria,bangladesh,belgium,brazil,bulgaria,\
    canada,chile,china,colombia,croatia,czechia,czech republic,denmark,ecuador,egypt,estonia,\
    ethiopia,finland,france,germany,ghana,greece,hungary,india,indonesia,iran,iraq,ireland,israel,\
    italy,japan,kenya,latvia,lithuania,malaysia,mexico,morocco,netherlands,new zealand,nigeria,\
    norway,pakistan,peru,philippines,poland,portugal,romania,russia,saudi arabia,serbia,singapore,\
    slovakia,slovenia,south africa,south korea,spain,sweden,switzerland,tanzania,thailand,turkey,\
    uganda,uk,ukraine,united arab emirates,united kingdom,united states,usa,venezuela,vietnam";
const MIN_MATCH_COUNT: usize = 5;

/// Returns whether at least half of `levels` are states of the US, or large countries.
pub(super) fn are_place_names(levels: &[String]) -> bool {
    let min_count = MIN_MATCH_COUNT.max(levels.len().div_ceil(2));
    let is_mostly_in = |places: &&str| {
        let keys = levels.iter().map(|level| normalize_level(level));
        keys.filter(|key| places.split(',').any(|place| place == key)).count() >= min_count
    };
    (min_count..=250).contains(&levels.len())
        && [US_STATES, US_STATE_CODES, COUNTRIES].iter().any(is_mostly_in)
}
