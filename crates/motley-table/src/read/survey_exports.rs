//! Recognizes the metadata columns that survey tools add to their exports, by column name.
//!
//! Name patterns are lowercase, without spaces or punctuation. A leading or trailing `*` is a
//! wildcard.

use itertools::Itertools;

use crate::name_words::split_name_words;

struct SurveyTool {
    /// Each signature is a set of name patterns that identifies the tool if all of them match.
    signatures: &'static [&'static str],
    metadata_patterns: &'static str,
}

const SURVEY_TOOLS: &[SurveyTool] = &[
    // Microsoft Forms
    SurveyTool {
        signatures: &[
            "id starttime completiontime",
            "starttime completiontime email",
            "startzeit fertigstellungszeit",
            "heurededébut heuredefin nom",
            "horadeinicio horadefinalización nombre",
            "horadeinício horadeconclusão",
        ],
        metadata_patterns: "email name nom nombre nome totalpoints quizfeedback gradepostedtime startzeit \
               fertigstellungszeit heurede* horade* zeitpunktder*",
    },
    // Qualtrics
    SurveyTool {
        signatures: &["durationinseconds", "recordeddate", "responseid startdate enddate"],
        metadata_patterns: "status responsetype responseset recipient* externalreference externaldatareference \
               location* distributionchannel *firstclick *lastclick *pagesubmit *clickcount \
               *browser *operatingsystem *resolution qrecaptcha* qrelevantid* qtotalduration",
    },
    // SurveyMonkey
    SurveyTool {
        signatures: &["collectorid", "respondentid startdate", "respondentid datecreated"],
        metadata_patterns: "collector* custom* emailaddress firstname lastname datecreated datemodified",
    },
    // Typeform
    SurveyTool {
        signatures: &["networkid submitdateutc", "startdateutc submitdateutc", "submittedat token"],
        metadata_patterns: "networkid *dateutc token tags responsetype ending landedat",
    },
    // LimeSurvey
    SurveyTool {
        signatures: &["lastpage", "startlanguage"],
        metadata_patterns: "lastpage startlanguage seed token datestamp datestarted datelastaction refurl \
               referrerurl interviewtime totaltime grouptime* questiontime*",
    },
    // Kobo and ODK
    SurveyTool {
        signatures: &[
            "submissiontime uuid",
            "start end today",
            "start end deviceid",
            "*instanceid",
        ],
        metadata_patterns: "today status index version submittedby validationstatus notes tags username \
               subscriberid simserial phonenumber audit* formhubuuid submitter* attachments* \
               reviewstate edits formversion *geolocation* *gps* *latitude *longitude *altitude *precision",
    },
    // REDCap
    SurveyTool {
        signatures: &["redcap*", "recordid *complete", "recordid complete2", "surveytimestamp"],
        metadata_patterns: "redcap* *complete complete2 complete3 complete4 complete5 eventname repeatinstrument \
               repeatinstance dataaccessgroup surveyidentifier",
    },
    // Google Forms, and surveys from an unidentified tool.
    SurveyTool {
        signatures: &["interviewer*", "enumerator*", "interviewdate", "respondentid", "responseid"],
        metadata_patterns: "",
    },
];

/// The localized names of the first column of a Google Forms export.
const TIMESTAMP_PATTERNS: &str = "timestamp zeitstempel horodateur marcatemporal carimbodedatahora \
                          informazionicronologiche tijdstempel タイムスタンプ";

/// Patterns of columns that are collection metadata in any table.
const UNIVERSAL_METADATA_PATTERNS: &str = "ipaddress ipaddr useragent interviewer* enumerator* interviewdate \
    dateofinterview surveydate submission* submitdate submittedat datesubmitted recordeddate \
    lastmodified* *linenumber *lineno orderline rownumber ordernumber orderno ordernr ordernum \
    invoicenumber invoiceno receiptnumber receiptno";

/// Patterns of columns that are collection metadata in any recognized survey export.
const SURVEY_METADATA_PATTERNS: &str = "start end startdate enddate starttime endtime startedat endedat \
    completiontime completedat progress finished duration durationinseconds durationseconds \
    durationsec durations durationmin durationminutes surveyduration interviewduration \
    interviewlength timetaken timetocomplete loi device deviceid devicetype browser os \
    operatingsystem screen* userlanguage ip ipcountry ipcity latitude longitude utm* referrer";

/// The metadata column patterns of the survey tools that were detected from a table's column names.
#[derive(Clone, Debug)]
pub(crate) struct SurveyExport {
    metadata_patterns: Vec<&'static str>,
}

impl SurveyExport {
    /// Detects the survey tools whose signatures match the column `names`.
    pub(crate) fn from_column_names(names: &[String]) -> Self {
        let keys = names.iter().map(|name| split_name_words(name).concat()).collect_vec();
        let matches_signature = |signature: &&str| {
            signature.split(' ').all(|pattern| keys.iter().any(|key| matches_pattern(pattern, key)))
        };
        let tools =
            SURVEY_TOOLS.iter().filter(|tool| tool.signatures.iter().any(matches_signature));
        let mut metadata_patterns = tools.map(|tool| tool.metadata_patterns).collect_vec();
        let has_question = names.iter().any(|name| name.contains(['?', '？']));
        if !metadata_patterns.is_empty()
            || has_question
                && keys.first().is_some_and(|key| matches_any_pattern(TIMESTAMP_PATTERNS, key))
        {
            metadata_patterns.push(SURVEY_METADATA_PATTERNS);
        }
        Self { metadata_patterns }
    }

    /// Returns whether the table was recognized as a survey export.
    pub(crate) fn is_recognized(&self) -> bool {
        !self.metadata_patterns.is_empty()
    }

    /// Returns whether the column `name` records when or how rows were collected.
    pub(crate) fn is_metadata_column(&self, name: &str) -> bool {
        let words = split_name_words(name);
        // A question such as `Which browser?` may match a pattern, but is not metadata.
        let is_question =
            words.len() > 5 || name.contains('?') && words.len() > 1 && !name.ends_with(')');
        let pattern_lists = self
            .metadata_patterns
            .iter()
            .chain([&UNIVERSAL_METADATA_PATTERNS, &TIMESTAMP_PATTERNS]);
        !is_question
            && pattern_lists
                .into_iter()
                .any(|patterns| matches_any_pattern(patterns, &words.concat()))
    }
}

fn matches_any_pattern(patterns: &str, key: &str) -> bool {
    patterns.split_whitespace().any(|pattern| matches_pattern(pattern, key))
}

fn matches_pattern(pattern: &str, key: &str) -> bool {
    match (pattern.starts_with('*'), pattern.ends_with('*'), pattern.trim_matches('*')) {
        (true, true, infix) => key.contains(infix),
        (true, false, suffix) => key.ends_with(suffix),
        (false, true, prefix) => key.starts_with(prefix),
        (false, false, exact) => key == exact,
    }
}
