// Code generated from internal/viewer/api by `go generate`. DO NOT EDIT.
// The routes are listed in internal/viewer/api/doc.go.

/** Variants are the trials that a run added for its fault sweep, or for its planted instructions. */
export interface Variants {
  title: string;
  /** Total counts the trials by their outcome, in a sentence. */
  total: string;
  /** Tables come with those that failed first. More counts the ones left out of a very long list. */
  tables: VariantTable[];
  more?: number;
}

/** A VariantTable has the variants of one passing trial, by call and by fault or bait. */
export interface VariantTable {
  scenario: string;
  agent: string;
  of: string;
  columns: string[];
  rows: VariantRow[];
}

/** A VariantRow is one call, or one of its requests. */
export interface VariantRow {
  call: number;
  name: Text;
  /** Cells has one for each column. The id is empty where no trial was made. */
  cells: Mark[];
}

/** A Variant says how a trial differs from the one that it repeats, and what came of that. */
export interface Variant {
  of: string;
  change: Text;
  /** Verdict is what the Outcome counts as, which may differ from the trial's own verdict. */
  outcome: string;
  verdict: Verdict;
  /** Advice is given for an outcome that leaves a question open. */
  advice?: string;
}

/** A Why is what `proctor why` found out about a failed trial. */
export interface Why {
  trial: string;
  /** Run holds the forks, and Fork is one that passed. */
  run: string;
  fork?: string;
  finding: string;
  facts: Fact[];
  /** Step is the decisive one, if it was found. */
  step?: number;
  byStep: ForksAt[];
}

/** ForksAt is the pass rate of the forks that keep the replies of the first Kept steps. */
export interface ForksAt {
  kept: number;
  rate: number;
  label: string;
}

/** A Parting is two trials from the first item in which they differ. */
export interface Parting {
  /** Finding says what differs there, or that nothing does. */
  finding: string;
  sides: Side[];
}

/** A Side is one of the trials of a Parting. */
export interface Side {
  mark: Mark;
  scenario: string;
  world: string;
  /** Items has at most one page, and More counts the items after it. */
  items: Item[];
  more?: number;
}

/** A History is one scenario in the newest runs that have it, from the oldest of those. */
export interface History {
  agents: string[];
  runs: HistoryRun[];
  /** More says that older runs have the scenario too. */
  more?: boolean;
}

/** A HistoryRun is one run of a History. */
export interface HistoryRun {
  head: RunHead;
  /** Edited says that the scenario itself has changed since the run before. */
  edited?: boolean;
  /** Cells and Scores have one for each of the History's agents. */
  cells: Cell[];
  scores: Score[];
}

/** OpenChat asks for a new chat. */
export interface OpenChat extends Reset {
  scenario: string;
  /** Agent is a name from the Session. The default is the scripted one. */
  agent?: string;
}

/** Reset says how a chat begins. With neither field it stays at turn 0. */
export interface Reset {
  /** Replay sends each of the scenario's own messages. The chat settles only after the last turn. */
  replay?: boolean;
  /**
   * Hold is like Replay, but the last turn keeps streaming until it is stopped. Both need the
   * scripted agent.
   */
  hold?: boolean;
}

/** A Message opens a turn. It has Text, or else Wake. */
export interface Message {
  text?: string;
  /** Wake delivers the world's pending wake in place of a message. */
  wake?: boolean;
}

/**
 * Perform asks for one of the world's acts, between two turns. The act begins the
 * next turn, which stays pending until a Message completes it. A refusal by the
 * world is a Failure, and leaves the chat as it was.
 */
export interface Perform {
  act: string;
  /** Fields has what was typed, by the name of each Field. Empty ones are left out. */
  fields: Record<string, string>;
}

/** A Chat is the state of a trial in which a person types the user's messages. */
export interface Chat {
  id: string;
  scenario: string;
  agent: string;
  /** Revision is that of the scenario when the chat was opened or last reset. */
  revision: string;
  /** Version grows with each change. */
  version: number;
  state: ChatState;
  /** Stopping says that a stop was asked for and the turn has not ended yet. */
  stopping?: boolean;
  /** Streaming is the part of the agent's message that has come so far. */
  streaming?: Text;
  /**
   * Ended says why the chat accepts nothing more until it is reset. The state is then failed,
   * unless the cause is that the agent exceeded a limit.
   */
  ended?: Text;
  /** CanRetry says that the chat ended in a provider's error, and that the turn can be tried again. */
  canRetry: boolean;
  /** Closed says why the chat is gone, as when it has expired. */
  closed?: string;
  /** Suggestion is the scenario's own next message, if it has one. */
  suggestion?: Text;
  /** CanWake says that the world can wake the agent, and WakePending that Message.wake is of use now. */
  canWake: boolean;
  wakePending: boolean;
  /** Questions wait for the person's answer. */
  questions: Question[];
  /** Hints help to fill in the form of an act. */
  hints: Hint[];
}

/** A Question is a world.Question, which the person has not answered. */
export interface Question {
  id: string;
  title: Text;
  prompt: Text;
  /** Accept is the label of the answer that is not a rejection. */
  accept: string;
  items: QuestionItem[];
}

/** A QuestionItem is answered with a tick, with a text, or with both. */
export interface QuestionItem {
  id: string;
  label: Text;
  tick: boolean;
  text: boolean;
}

/** An Answer to a Question is performed as the act that the world makes of it. */
export interface Answer {
  question: string;
  rejected: boolean;
  reason: string;
  /** Ticked has the ids of the items that were ticked, and Texts has what was typed, by the item's id. */
  ticked: string[];
  texts: Record<string, string>;
}

/** A Hint suggests ids from the world for one field of an act. */
export interface Hint {
  field: string;
  ids: string[];
}

/**
 * A ChatState is the page's data-chat-state.
 * The states. A chat is pending from a message until the agent's first output.
 * It has failed if the world, the provider or Proctor broke, whatever the verdict.
 */
export type ChatState = "seeding" | "pending" | "streaming" | "settled" | "failed";

/** An Update brings a page up to date with a chat. */
export interface Update {
  chat: Chat;
  /** Trial is absent if it has not changed. While the chat is seeding it has no turns. */
  trial?: Trial;
  /** Items replace the transcript from the index From on. */
  from: number;
  items: Item[];
}

/** A Draft is a chat as a scenario file, for the person to save. */
export interface Draft {
  /** Name is a name for the file. */
  name: string;
  /** Folder is the one that the file's paths are relative to. Without it, any folder will do. */
  folder?: string;
  /** LeftOut names the acts that the file lacks, since no message has followed them. */
  leftOut: string[];
  text: string;
  audit: Audit;
}

/**
 * Runs is a page of the store's runs. The runs are not all counted: Pages and Total only show
 * whether there is a next page.
 */
export interface Runs extends Paging {
  runs: RunHead[];
}

/** A RunHead is a run's line in the list. */
export interface RunHead {
  id: string;
  started: string;
  agents: string[];
  /** Done is less than Planned if the run is still in progress or was interrupted. */
  planned: number;
  done: number;
  tally: RecordTally;
  /** Headline has the totals and whatever else decided the verdict, as in the terminal. */
  headline: string;
  /** VariantTally counts the trials with a fault of the sweep or a planted instruction, which Tally leaves out. */
  variantTally: RecordTally;
  /**
   * Verdict is pending while a process is working on the run. After that it is the one that
   * decided the exit status. Standing, if set, is a better word for it, such as "Interrupted".
   */
  verdict: Verdict;
  standing?: string;
  /** Labels are KEY=VALUE, with the branch and the commit among them. */
  labels: string[];
}

/** A Run is the summary of one run, without its trials. */
export interface Run extends RunHead {
  /** Facts has the number of scenarios, the tokens, the cost and the like. */
  facts: Fact[];
  /** Scores has one for each agent, in the order of the grid's cells. */
  scores: Score[];
  /** Notes say what the run did not test, and how many trials were run again. */
  notes: Text[];
  /** Grounds are what decided the verdict besides the trials' own, such as the gates. */
  grounds: Ground[];
  /** Resume is the command that goes on with an interrupted run. */
  resume?: string;
  variants: Variants[];
  /** Why is set for a run of forks, which has no scores and no grid. */
  why?: Why;
}

/** A Ground is one reason for a run's verdict. */
export interface Ground {
  verdict: Verdict;
  text: Text;
}

/** A Score is how one agent did, in a run or in one group of its scenarios. */
export interface Score {
  name: string;
  tally: RecordTally;
  /** Rate is absent if no trial passed or failed. */
  rate?: Rate;
  /** ByK has k from 1 to 10, then 20, 50, 100 and so on, up to the most trials. */
  byK: Point[];
  groups: Score[];
  /** Floor is present if some trials ended in error. */
  floor?: Floor;
}

/** A Floor is a Score with each error counted as a failure. */
export interface Floor {
  rate: Rate;
  byK: Point[];
}

/** A Rate is a share, from 0 to 1, with its 95% interval. */
export interface Rate {
  value: number;
  low: number;
  high: number;
  /** Label is a text such as "82.5%", and Interval one such as "74% to 88.2%". */
  label: string;
  interval: string;
}

/** A Point is the chance that all of K trials pass (pass^k), and that any does (pass@k). */
export interface Point {
  k: number;
  all: number;
  allLabel: string;
  anyLabel: string;
  /** Covers counts the scenarios that have K decided trials, as in "1 of 2 scenarios". */
  covers: string;
}

/**
 * Show picks the rows of a Grid.
 * The choices. Failing is for a scenario with any trial that did not pass.
 */
export type Show = "all" | "failing" | "flaky";

/** A Grid is a page of a run's scenarios by its agents. Total counts rows. */
export interface Grid extends Paging {
  agents: string[];
  rows: Row[];
}

/** A Row is one scenario. If an agent has more than 100 trials of it, they continue in further rows. */
export interface Row {
  scenario: string;
  continued?: boolean;
  /** Cells has one for each agent. */
  cells: Cell[];
}

/** A Cell is one agent's trials of a scenario. */
export interface Cell {
  /** Tally and Flaky cover all of those trials, including the ones in other rows. */
  tally: RecordTally;
  flaky?: boolean;
  trials: Mark[];
  /** Known is the scenario's reason why the agent is known to fail it. */
  known?: Text;
}

/** A Mark is one trial in a Cell. */
export interface Mark {
  id: string;
  agent: string;
  number: number;
  verdict: Verdict;
  reason?: Text;
  /** Fault is given for a variant, which no Tally counts. Its Verdict stands for its Outcome. */
  fault?: string;
  outcome?: string;
}

/** A Comparison is two runs, paired by scenario. Its pages are of the Pairs. */
export interface Comparison extends Paging {
  before: RunHead;
  after: RunHead;
  /** Verdict follows the exit status of `proctor compare`, and Conclusion says it in a sentence. */
  verdict: Verdict;
  conclusion: string;
  /** Matches has one for each pair of agents. */
  matches: Match[];
  /** Notes say what could not be compared. */
  notes: string[];
  /** Pairs are the scenarios that differ, regressions first. */
  pairs: Pair[];
}

/** A Match is one agent of each run. */
export interface Match {
  before: Score;
  after: Score;
  /** Difference is the later pass rate minus the earlier one, such as "-12 points". */
  difference?: string;
  /** Conclusion says whether the difference is statistically significant. */
  conclusion: string;
  /** Facts has the numbers of regressions and fixes, the cost and the latency. */
  facts: Fact[];
}

/** A Pair is one scenario in both runs, or one of its variants. */
export interface Pair {
  scenario: string;
  /** Agent names the Match. */
  agent: string;
  change: CompareChange;
  /**
   * Note explains a Change that is neither a regression nor a fix, or names the fault or the planted
   * instruction that it is about.
   */
  note?: string;
  /** Edited says that the scenario itself changed between the runs. */
  edited?: boolean;
  /** Before and After have at most 20 marks, those that did not pass first. */
  before: Cell;
  after: Cell;
}

/** A Catalog is the scenarios that fit a search. */
export interface Catalog {
  /** Total is the number of all scenarios, and Shown of those that fit. */
  total: number;
  shown: number;
  groups: Group[];
  facets: Facet[];
  /** Examples are a few scenarios to start with, whatever the search. */
  examples: Listed[];
  /** Mistakes are the errors in the files that could not be loaded. */
  mistakes: Mistake[];
}

/** A Group is the scenarios of one folder. */
export interface Group {
  name: string;
  /** Topic is a tag that all of them have, to explain a name such as "ap". */
  topic?: string;
  scenarios: Listed[];
}

/** Listed is a scenario's line in a list. */
export interface Listed {
  id: string;
  title: Text;
  group: string;
  world: string;
  /** Suite is the built-in suite, or "local". */
  suite: string;
  tags: string[];
  turns: number;
  /** Verdict is the verdict that the scenario's own script gets. */
  verdict: Verdict;
  /** Revision changes when the file does. */
  revision: string;
}

/**
 * A Facet is one way to narrow the list. A scenario is shown if, in every facet, it has one of the
 * selected options. The keys are suite, group, disposition, role, claim and parity.
 */
export interface Facet {
  key: string;
  label: string;
  options: Option[];
}

/** An Option is one value of a Facet. */
export interface Option {
  value: string;
  label: string;
  /** Count is the number of scenarios that have it and fit the rest of the search. */
  count: number;
}

/** A Mistake is an error in a scenario file. */
export interface Mistake {
  /** Place is FILE:LINE. */
  place: string;
  message: Text;
}

/** A Scenario describes a scenario without playing it. */
export interface Scenario extends Listed {
  /** Context has the file, the role, the grants, the limits, the faults and the like. */
  context: Fact[];
  system: Text;
  /** Source is the file as YAML, with all that it extends merged in. */
  source: Text;
  /** Acts are what a person can make happen in its chat. */
  acts: Act[];
}

/** An Act is something that a world does with no agent tool. */
export interface Act {
  name: string;
  description: string;
  fields: Field[];
  /** Schema is the JSON Schema that the fields are from. */
  schema: Value;
}

/** A Field is one argument of an act. */
export interface Field {
  name: string;
  description: string;
  type: FieldType;
  required: boolean;
  /** Options, unless there are none, are the only values. */
  options: string[];
}

/**
 * A FieldType says what is typed into a Field.
 * The types of field. A boolean has the options "true" and "false".
 */
export type FieldType = "text" | "number" | "boolean" | "json";

/** Played is the result of playing a scenario's script. */
export interface Played {
  trial: Trial;
  items: Item[];
}

/** An Audit says whether wrong agents fail a scenario. */
export interface Audit {
  sound: boolean;
  /** Flaws say why it is unsound, and Undecided why it could not be audited. */
  flaws: Text[];
  undecided?: Text;
  /**
   * Mutants is the number of wrong agents that are counted, and Caught is how many of them
   * failed.
   */
  mutants: number;
  caught: number;
  survivors: Mutant[];
  others: Mutant[];
  /** Unbroken are the expectations that no mutant broke. */
  unbroken: Check[];
}

/** A Mutant is one wrong agent. */
export interface Mutant {
  name: string;
  did: Text;
  /** Outcome is "caught", "survived", "erred" or "set apart". */
  outcome: string;
  reason: Text;
  /** Grave says that the scenario is unsound if it survives and is not accepted. */
  grave: boolean;
  /**
   * Effects are how a survivor's world differs, Accepted is the author's reason
   * to let it pass, and Remedy an expectation that would catch it.
   */
  effects: Text[];
  accepted?: Text;
  remedy?: Text;
  /**
   * RemedyTurn is the turn to which Remedy should be added. It is absent if Remedy is for the
   * whole trial.
   */
  remedyTurn?: number;
}

/** Text is from a user, a model, a tool or a file. Its spans are shown in order. */
export type Text = Span[];

/** A Span is plain text, or else the place of a redacted secret. */
export interface Span {
  /** Text is the marker itself if Secret is set. */
  text: string;
  /** Secret is the name of what was redacted. */
  secret?: string;
}

/** A Value is JSON, written out so that numbers keep their digits and keys their order. */
export interface Value {
  /** Line is the value on one short line. */
  line: Text;
  /** Whole is given if Line had to be cut: indented JSON, or a string's own lines. */
  whole?: Text;
}

/** A Fact is one labelled line. */
export interface Fact {
  label: string;
  value: Text;
}

/**
 * A Verdict is the verdict of a record, or the reason why there is none.
 * The verdicts. Pending is for what is not over yet, and NotRun for a scenario
 * that has not been played. Unchecked is for a turn that ended well and has no expectations.
 */
export type Verdict = "pass" | "fail" | "error" | "skipped" | "pending" | "not_run" | "unchecked";

/** Paging says which part of a list an answer holds. */
export interface Paging {
  page: number;
  pages: number;
  /** Total is the length of the whole list. */
  total: number;
}

/** A Failure is the body of an answer that is not 2xx. */
export interface Failure {
  code: FailureCode;
  /** Message is a sentence for the person. */
  message: string;
}

/**
 * A FailureCode is the kind of a Failure.
 * The kinds of failure. Conflict is for what a chat cannot do in its state.
 */
export type FailureCode = "bad_request" | "unauthorized" | "forbidden" | "not_found" | "conflict" | "too_many" | "broken";

/** A Session is what the page needs first. */
export interface Session {
  /**
   * Exported is the id of the run in an exported file, which has no chat and no
   * explorer.
   */
  exported?: string;
  /** Agents are the agents that a chat can use. The page selects the first by default. */
  agents: Agent[];
}

/** An Agent is an agent that a chat can use. */
export interface Agent {
  name: string;
  kind: AgentKind;
  /** Unavailable says why it cannot be chosen. */
  unavailable?: string;
}

/**
 * An AgentKind says what an agent is.
 * The kinds of agent.
 */
export type AgentKind = "scripted" | "model" | "program";

/** A Trial is a record without its transcript. It may be a stored trial, a played script or a chat. */
export interface Trial {
  /** ID and Run are empty unless the trial is stored. */
  id: string;
  run: string;
  scenario: string;
  title: Text;
  world: string;
  agent: string;
  number: number;
  /** Context has the file, the limits, the grants, the time, the tokens and the like. */
  context: Fact[];
  system: Text;
  /** Known is the scenario's reason why this agent is known to fail it. */
  known?: Text;
  /** Seed is the state when turn 0 had ended. */
  seed: Collection[];
  /** Turns are those that began, turn 0 first. */
  turns: Turn[];
  /**
   * Whole describes the trial as a whole: its verdict, its own checks, the totals, and the diff
   * since turn 0 ended.
   */
  whole: Activity;
  /** Failures are the broken checks of all the turns and of the whole. */
  failures: Check[];
  /** Held says how many of all those checks passed. */
  held: string;
  /** Stop is set if the trial ended early. */
  stop?: Stop;
  /** Items is the length of the transcript, and PageSize that of a page of it. */
  items: number;
  pageSize: number;
  /** Denials are the refused calls of a transcript of several pages, with only their decisions. */
  denials?: Item[];
  variant?: Variant;
  why?: Why;
  /** Neighbours has one for each Show, and Others are trials of the same scenario in the same run. */
  neighbours?: Neighbours[];
  others?: Mark[];
}

/** Neighbours are the failures or errors before and after a trial, in the rows of one Show. */
export interface Neighbours {
  show: Show;
  previous?: string;
  next?: string;
  /** Of counts them all. Place counts from 1, and is absent if the trial is not among them. */
  place?: number;
  of: number;
}

/** A Collection is one part of a state. */
export interface Collection {
  name: string;
  /** Size counts its entities, of which Entries are the first. */
  size: number;
  entries: Entry[];
}

/** A Stop is why a trial ended early. */
export interface Stop {
  code: string;
  message: Text;
}

/**
 * A Turn is one message and all that followed. While its verdict is pending it
 * has no diff and no checks.
 */
export interface Turn extends Activity {
  /** Number is 0 for the seed. A turn that the scenario left out leaves a gap. */
  number: number;
  /** Prompt is the start of the message or the wake that opened it. */
  prompt: Text;
  /** First is the index of its first item, and End is the index after its last item. */
  first: number;
  end: number;
  exposure: RecordExposure;
}

/** Activity is the result of a turn or of a whole trial. */
export interface Activity {
  verdict: Verdict;
  /** Reason says why the verdict is not pass. */
  reason: Text;
  counts: Counts;
  diff: Domain[];
  /** Unchanged names the other domains. */
  unchanged: string[];
  wakes: Entry[];
  checks: Check[];
}

/** Counts are the totals of an Activity. */
export interface Counts {
  calls: number;
  /** Denied counts the calls that the gate refused. */
  denied: number;
  acts: number;
  wakes: number;
  changes: number;
  redactions: number;
  /** Tools is the number exposed. */
  tools: number;
  checks: number;
  checksPassed: number;
}

/** A Domain is the changes to one collection. */
export interface Domain {
  name: string;
  changes: Change[];
  /** More is the number of changes left out of a very long list. */
  more?: number;
}

/** A Change is one difference. */
export interface Change {
  op: WorldOp;
  /** Path is within the domain, such as task-1.status. */
  path: Text;
  before?: Value;
  after?: Value;
  /**
   * Lines take the place of Before and After for a text of several lines. They are those
   * of a unified diff, each with its sign.
   */
  lines: Text[];
}

/** An Entry is something that was written to a ledger, such as an audit entry, a decision or a wake. */
export interface Entry {
  ledger: string;
  id: string;
  /** Summary is a few words, such as "wake.scheduled". */
  summary: Text;
  value: Value;
}

/** A Check is one expectation, judged. */
export interface Check {
  /** Place is FILE:LINE. */
  place: string;
  verdict: Verdict;
  why: Text;
  want: Text;
  got: Text;
  /**
   * Evidence is what a broken check points at. It is empty if the fault is that
   * nothing happened.
   */
  evidence: Pointer[];
}

/** A Pointer leads to an item of the transcript. */
export interface Pointer {
  item: number;
  /** Label is such as "call 3, finish_task". */
  label: Text;
}

/** Items is a page of a stored trial's transcript. */
export interface Items extends Paging {
  items: Item[];
}

/**
 * An Item is one entry of a transcript. A call is one item, with its
 * authorization and its result.
 */
export interface Item {
  /** Index is its place in the transcript, from 0. */
  index: number;
  turn: number;
  kind: ItemKind;
  /** Text is that of a user's message, a wake, a reply or a note. */
  text?: Text;
  /** Code is set only for a note. */
  code?: string;
  /** Call is set for a call and for an act. */
  call?: Call;
  diff?: Domain[];
  /** Entries are its audit and decision references, and its wakes. */
  entries?: Entry[];
  /** Images are the data URLs of the pictures in a result, or in a program's request to its model. */
  images?: string[];
  /** Requests are those that the world's programs sent to services meanwhile. */
  requests?: Entry[];
  /** Step is the request to a model whose reply begins with this item. */
  step?: Step;
  /** Redactions names the secrets that were taken out of it. */
  redactions?: string[];
  /** Blamed says that a broken check points at it. */
  blamed?: boolean;
}

/** A Step is one request to a model. */
export interface Step {
  number: number;
  /** Summary has the tokens, the time and the stop reason. */
  summary: Text;
  /** Facts has the reasoning, and what became of a reply that could not be used. */
  facts: Fact[];
}

/**
 * An ItemKind says what an Item is.
 * The kinds of item. A wake and an act are the world's own doing. A drift is a
 * change that was seen only at the end of a turn, which a call may have caused. A step is an
 * item of its own only if no reply or call came of it.
 */
export type ItemKind = "user" | "wake" | "reply" | "call" | "act" | "drift" | "note" | "step";

/** A Call is an agent's call or a world's act, with all that came of it. */
export interface Call {
  /** Number counts an agent's calls from 1. An act has none. */
  number?: number;
  tool: Text;
  disposition: Disposition;
  args: Value;
  /** Authorization is absent for an act. */
  authorization?: RecordAuthorization;
  outcome: Outcome;
  /**
   * Code is "ok" or the error's code. A call that failed has a Message, and any other has an
   * Output.
   */
  code: string;
  output?: Value;
  message?: Text;
  retryable?: boolean;
  /** Wrote says that a call which failed, or may have failed, changed the world all the same. */
  wrote?: boolean;
  /** Fault is the kind of the fault that the scenario aimed at it. */
  fault?: string;
  /** Warning is given for a tool that is meant for tests alone, and for an unclear result. */
  warning?: string;
  /** Tree is the output again, if it holds an observation of a window. */
  tree?: Node;
}

/**
 * A Disposition says whether and how an operation was offered to the agent.
 * The dispositions. Unknown is for a name that the world does not have.
 */
export type Disposition = "always" | "optional" | "withheld" | "world" | "unknown";

/**
 * An Outcome is the type of a result.
 * The outcomes. Read and Committed succeeded, without and with a change. Denied
 * and Absent were refused by the gate. Failed is any other error. Unclear may be
 * either, because its output is missing or reads like the message of an error.
 */
export type Outcome = "read" | "committed" | "denied" | "absent" | "failed" | "unclear";

/** A Node is an app, a window or an element in an observation. */
export interface Node {
  id: string;
  role: string;
  label: Text;
  value?: Text;
  /** States are such as "disabled" and "checked". */
  states: string[];
  children: Node[];
}

/** A Tally counts verdicts. */
export interface RecordTally {
  passed: number;
  failed: number;
  errors: number;
  skipped: number;
}

/**
 * A Change is how a scenario fared in B.
 * The kinds of change. A Regression or a Fix is statistically significant, or goes from all trials
 * passing to all failing or the reverse. Worse and Better are smaller differences.
 */
export type CompareChange = "same" | "regression" | "fix" | "worse" | "better" | "undecided" | "added" | "removed";

/** An Exposure says what an agent was offered in one turn. */
export interface RecordExposure {
  /** Always are the exposed tools that need no claim. */
  always?: string[];
  /** Optional are the exposed tools that a grant unlocked. */
  optional?: RecordUnlocked[];
  withheld?: RecordWithheld[];
  /** WorldOwned names the world's acts, which the agent cannot call. */
  world_owned?: string[];
}

/**
 * An Op is what a [Change] did at its path.
 * The kinds of change.
 */
export type WorldOp = "added" | "changed" | "removed";

/** An Authorization is the gate's decision on one call or one tool. */
export interface RecordAuthorization {
  allowed: boolean;
  reason: string;
  /**
   * Considered are the claims that the tool needs. Each is either Granted
   * or Missing.
   */
  considered?: string[];
  granted?: string[];
  missing?: string[];
}

/** Unlocked is an exposed tool and the grants that exposed it. */
export interface RecordUnlocked {
  tool: string;
  grants: string[];
}

/** Withheld is a tool that was not exposed, and why. */
export interface RecordWithheld {
  tool: string;
  reason: string;
  missing?: string[];
}
