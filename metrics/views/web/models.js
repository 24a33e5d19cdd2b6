/** The shapes of what Python sends. Types only: no browser runs this file. */

/** @import { Figure } from "./chart.js" */
/** @import { OperatingPoint, ThresholdTable } from "./threshold_state.js" */
/** @import { Estimate } from "./rates.js" */

/**
 * @typedef {object} Scene See `views/explorer.py`.
 * @property {Block[]} blocks
 * @property {ThresholdTable | null} table
 * @property {OperatingPoint | null} state
 * @property {OperatingPoint | null} lower
 */

/**
 * See `views/blocks.py`.
 * @typedef {{type: "Text", text: string, tone: string}} TextBlock
 * @typedef {{type: "Notes", texts: string[], shown: number, actions: (string[] | null)[]}} NotesBlock
 * @typedef {{type: "Heading", text: string}} HeadingBlock
 * @typedef {{type: "Answer", text: string, details: string[], blocks: Block[], question: string}} AnswerBlock
 * @typedef {{type: "Facts", facts: {label: string, text: string, sub: string}[]}} FactsBlock
 * @typedef {{type: "Figure", title: string, figure: Figure, caption: string, height: number}} FigureBlock
 * @typedef {{type: "Row", blocks: Block[], widths: number[]}} RowBlock
 * @typedef {{type: "Fold", title: string, blocks: Block[]}} FoldBlock
 * @typedef {{type: "Live", view: string, model: object, initial: unknown}} LiveBlock
 * @typedef {TextBlock | NotesBlock | HeadingBlock | FactsBlock | TableBlock | FigureBlock | LiveBlock} LeafBlock
 * @typedef {LeafBlock | AnswerBlock | RowBlock | FoldBlock} Block
 */

/** @typedef {{text: string, sub?: string, value?: number, low?: number, high?: number, tone?: string}} Cell */

/**
 * @typedef {object} TableBlock
 * @property {"Table"} type
 * @property {string} title
 * @property {string} caption
 * @property {string[]} columns
 * @property {Cell[][]} rows
 * @property {Cell[][]} footer
 * @property {string} action
 * @property {unknown[]} events
 * @property {boolean} sortable
 * @property {boolean} is_raw
 * @property {boolean} is_matrix
 */

/**
 * @typedef {object} ExplorerShared See `views/explorer.py`.
 * @property {Estimate} auc
 * @property {string[]} classes
 * @property {string[]} shortClasses
 * @property {number} majority
 */

/**
 * @typedef {object} ExplorerOwn
 * @property {string[]} positiveCase Singular and plural.
 * @property {string} folds
 * @property {string} tunedOn
 * @property {string} whyNoSlider
 */

/** @typedef {ExplorerShared & ExplorerOwn} ExplorerModel */
/** @typedef {ExplorerShared & {rows: MetricRow[], histogram: Histogram | null}} ExplorerDetailModel */

/** @typedef {{edges: number[], negatives: number[], positives: number[]}} Histogram */

/**
 * @typedef {object} MetricRow
 * @property {string} key
 * @property {string} name
 * @property {string} meaning
 * @property {boolean} isShare
 * @property {Estimate | null} fixed Null where it follows the threshold.
 * @property {Estimate} majority
 * @property {Estimate} random
 */

/**
 * @typedef {object} HeatmapModel See `heatmap` in `views/multiclass.py`.
 * @property {string[]} names
 * @property {string[]} shortNames
 * @property {number[]} classes
 * @property {number[][]} counts
 * @property {boolean} isWeighted
 * @property {number} rest How many classes are folded into the last row and column.
 * @property {number} rightAmongRest
 * @property {Record<string, number[]>} orders
 * @property {string | null} search
 * @property {string} caption
 */

/**
 * @typedef {object} MatchedModel See `views/comparison.py`.
 * @property {"workload" | "recall"} terms
 * @property {number[]} targets
 * @property {number} positives
 * @property {number} cases
 * @property {boolean} isWeighted
 * @property {{name: string, threshold: number[], tp: number[], fp: number[]}[]} models
 */

/**
 * @typedef {object} Words See `story_words` in `views/explain.py`.
 * @property {string[]} case Singular and plural.
 * @property {string} positive
 * @property {string[]} positiveCase Singular and plural.
 * @property {string} action
 * @property {number} scale
 * @property {string} footing
 * @property {string} tested
 * @property {string} yes What stands for "Yes".
 */

/**
 * @typedef {object} TourModel See `views/explain.py`.
 * @property {Words} words
 * @property {Estimate} auc
 * @property {{figure: Figure, text: string[]} | null} logLoss
 */

/** @typedef {{upper: OperatingPoint, lower: OperatingPoint | null, words: Words}} SuggestionModel See `views/decision.py`. */

export {};
