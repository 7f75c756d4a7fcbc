//! Interns the symbols of one file in lower case, so that comparing names is comparing numbers.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A symbol of one file, whatever its case. Only the keywords are the same in every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(pub(super) u32);

impl Word {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether it is one of HDDL's four keys for the subtasks of a method.
    pub fn lists_subtasks(self) -> bool {
        matches!(self, Self::SUBTASKS | Self::TASKS | Self::ORDERED_SUBTASKS | Self::ORDERED_TASKS)
    }
}

macro_rules! keywords {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }
        impl Word { $(pub const $name: Word = Word(Position::$name as u32);)* }
        const KEYWORDS: &[&str] = &[$($text),*];
    };
}

keywords! {
    DOMAIN ":domain"  REQUIREMENTS ":requirements"  TYPES ":types"  CONSTANTS ":constants"
    OBJECTS ":objects"  PREDICATES ":predicates"  FUNCTIONS ":functions"  ACTION ":action"
    DURATIVE_ACTION ":durative-action"  PROCESS ":process"  EVENT ":event"  DERIVED ":derived"
    INIT ":init"  GOAL ":goal"  CONSTRAINTS ":constraints"  METRIC ":metric"
    GOAL_REWARD ":goal-reward"  PRIVATE ":private"  TASK ":task"  METHOD ":method"  HTN ":htn"

    PARAMETERS ":parameters"  VARS ":vars"  PRECONDITION ":precondition"  CONDITION ":condition"
    EFFECT ":effect"  DURATION ":duration"  AGENT ":agent"  OBSERVE ":observe"
    SUBTASKS ":subtasks"  TASKS ":tasks"  ORDERED_SUBTASKS ":ordered-subtasks"
    ORDERED_TASKS ":ordered-tasks"  ORDERING ":ordering"  ORDER ":order"  SORTOF "sortof"

    AND "and"  OR "or"  NOT "not"  IMPLY "imply"  EXISTS "exists"  FORALL "forall"  WHEN "when"
    ONEOF "oneof"  PROBABILISTIC "probabilistic"  UNKNOWN "unknown"  INVARIANT "invariant"
    AT "at"  OVER "over"  START "start"  END "end"  ALL "all"
    PREFERENCE "preference"  IS_VIOLATED "is-violated"
    ALWAYS "always"  SOMETIME "sometime"  WITHIN "within"  AT_MOST_ONCE "at-most-once"
    SOMETIME_AFTER "sometime-after"  SOMETIME_BEFORE "sometime-before"
    ALWAYS_WITHIN "always-within"  HOLD_DURING "hold-during"  HOLD_AFTER "hold-after"

    EQUAL "="  LESS "<"  AT_MOST "<="  GREATER ">"  AT_LEAST ">="
    PLUS "+"  MINUS "-"  TIMES "*"  DIVIDE "/"
    ASSIGN "assign"  INCREASE "increase"  DECREASE "decrease"  SCALE_UP "scale-up"
    SCALE_DOWN "scale-down"

    EITHER "either"  OBJECT "object"  NUMBER "number"  UNDEFINED "undefined"  ELAPSED "#t"
    TOTAL_COST "total-cost"  REWARD "reward"
}

/// The distinct symbols of a file, numbered in the order in which they first occur.
pub struct Words {
    table: HashTable<Word>,
    hasher: RandomState,
    /// All names in a row. Name `n` lies between `bounds[n]` and `bounds[n + 1]`.
    letters: Vec<u8>,
    bounds: Vec<u32>,
}

impl Words {
    pub fn new() -> Self {
        let mut words = Self {
            table: HashTable::with_capacity(2 * KEYWORDS.len()),
            hasher: RandomState::default(),
            letters: Vec::new(),
            bounds: vec![0],
        };
        for keyword in KEYWORDS {
            words.intern(keyword.as_bytes());
        }
        words
    }

    pub fn intern(&mut self, symbol: &[u8]) -> Word {
        let start = self.letters.len();
        self.letters.extend(symbol.iter().map(u8::to_ascii_lowercase));
        if let Some(word) = self.find(&self.letters[start..]) {
            self.letters.truncate(start);
            return word;
        }
        let word = Word(self.count() as u32);
        self.bounds.push(self.letters.len() as u32);
        let hash = |word: &Word| self.hasher.hash_one(slice(&self.letters, &self.bounds, *word));
        self.table.insert_unique(hash(&word), word, hash);
        word
    }

    /// The word for a name in lower case, if the file has it.
    pub fn find(&self, name: &[u8]) -> Option<Word> {
        self.table.find(self.hasher.hash_one(name), |&word| self.name(word) == name).copied()
    }

    pub fn name(&self, word: Word) -> &[u8] {
        slice(&self.letters, &self.bounds, word)
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

fn slice<'w>(letters: &'w [u8], bounds: &[u32], word: Word) -> &'w [u8] {
    &letters[bounds[word.index()] as usize..bounds[word.index() + 1] as usize]
}
