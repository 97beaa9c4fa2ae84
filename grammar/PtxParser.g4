// The syntax of PTX 1.0 to 9.2, as ptxas takes it.
//
// The grammar is strictly LL(1), and no parse tree is built. Each action is one
// call to the builder in internal/parser, which looks at the token just matched
// and keeps finished expressions on a stack.
//
// After a syntax error the parser skips to the next statement and enters module,
// blockRest or sectionRest afresh, so those rules start between statements.
parser grammar PtxParser;

options {
    tokenVocab = PtxLexer;
    superClass = Base;
}

// Modules

module : (header | sourceFile | section | dwarf | pragma | alias | definition)* EOF ;

header
    : VERSION {p.version()}
    | target
    | ADDRESS_SIZE {p.begin()} integer {p.addressSize()}
    ;

target : TARGET {p.begin()} name (',' name)* {p.target()} ;

alias : ALIAS {p.begin()} name ',' name ';' {p.alias()} ;

pragma : PRAGMA {p.begin()} strings ';' {p.pragma()} ;

definition : {p.beginDefinition()} (LINKAGE {p.linkage()})? (variables | kernel | function (body | ';')? {p.endFunction()}) ;

// Debug data

sourceFile : FILE {p.begin()} integer STRING {p.str()} (',' integer (',' integer)?)? {p.sourceFile()} ;

loc : LOC {p.begin()} place (',' FUNCTION_NAME debugSymbol ',' INLINED_AT place)? {p.loc()} ;

place : INTEGER {p.coordinate()} INTEGER {p.coordinate()} INTEGER {p.coordinate()} ;

debugSymbol : (NAME | WORD) {p.name()} ('+' integer {p.offset()})? ;

dwarf : DWARF {p.dwarf()} ;

section : SECTION {p.begin()} WORD {p.name()} '{' {p.openSection()} sectionRest ;

sectionRest : (NAME {p.beginStatement()} ':' {p.label()} | data)* '}' {p.closeScope()} ;

data
    : TYPE {p.beginStatement()}
      ( datum (',' datum)*
      | NAME {p.name()} ('+' integer {p.offset()} | '-' name {p.difference()})?
      | WORD {p.name()} ('+' integer {p.offset()})?
      ) {p.data()}
    ;

datum : INTEGER {p.datum()} | '-' {p.spillBytes()} {p.open()} INTEGER {p.integer()} {p.unary()} ;

// Variables

variables : storage type variable (',' variable)* ';' {p.variables()} ;

storage
    : {p.beginDecl()} qualifier*
      ((SPACE | MEMORY) {p.space()} | CONST {p.space()} ('[' integer ']' {p.bank()})?)
      qualifier*
    ;

qualifier
    : ALIGN integer {p.align()}
    | ATTRIBUTE '(' attribute (',' attribute)* ')'
    ;

attribute : MANAGED {p.beginDirective()} {p.attribute()} | unified ;

unified : UNIFIED {p.beginDirective()} '(' integer ',' integer ')' {p.attribute()} ;

type : (VECTOR {p.vector()})? (TYPE | OPAQUE) {p.elementType()} ;

variable
    : NAME {p.beginVar()}
      (count | (dimension ('[' integer ']' {p.dimension()})*)? ('=' initializer {p.initializer()})?) {p.endVar()}
    ;

count : '<' integer '>' {p.count()} ;

dimension : '[' (integer {p.dimension()} | {p.openDimension()}) ']' ;

initializer
    : '{' {p.open()} (initializer (',' initializer)*)? '}' {p.braces()}
    | NAME {p.name()} ('=' (name | value) {p.field()} | generic? offset?)
    | INTEGER {p.integer()} ('(' (name generic? offset? | expression) ')' {p.apply()} | operators)?
    | SINGLE {p.float()}
    | (prefixed | parenthesized | DOUBLE {p.float()} | WARP_SZ {p.name()}) operators?
    ;

generic : '(' name ')' {p.generic()} ;

// Functions

kernel : ENTRY {p.beginFunction()} NAME {p.functionName()} parameters? kernelDirective* (body | ';') {p.endFunction()} ;

kernelDirective
    : ( KERNEL_FLAG {p.beginDirective()}
      | KERNEL_COUNT {p.beginDirective()} integer
      | KERNEL_EXTENT {p.beginDirective()} integer (',' integer (',' integer)?)?
      | PRAGMA {p.beginDirective()} strings ';'
      ) {p.directive()}
    ;

function
    : FUNC {p.beginFunction()} (ATTRIBUTE '(' unified ')')?
      parameters? NAME {p.functionName()} parameters? functionDirectives
    ;

prototype : CALLPROTOTYPE {p.beginPrototype()} parameters? '_' {p.functionName()} parameters? functionDirectives ';' {p.prototype()} ;

functionDirectives
    : (NORETURN {p.beginDirective()} {p.directive()})?
      (FUNCTION_COUNT {p.beginDirective()} integer {p.directive()})*
    ;

parameters : '(' {p.beginParameters()} (parameter (',' parameter)*)? ')' ;

parameter : storage type pointer? (NAME | '_') {p.beginVar()} dimension? {p.endVar()} {p.parameter()} ;

pointer
    : PTR {p.pointer()} ((MEMORY | CONST | OPAQUE) {p.pointerSpace()})? (ALIGN integer {p.pointerAlign()})?
    | ALIGN {p.pointer()} integer {p.pointerAlign()}
    ;

// Statements

body : '{' {p.openBody()} blockRest ;

blockRest : statement* '}' {p.closeScope()} ;

statement
    : (DOTTED | guard (DOTTED | NAME)) {p.beginStatement()} instruction
    | NAME {p.beginStatement()} (':' (prototype | targets | {p.label()}) | instruction)
    | '{' {p.openBlock()} blockRest
    | {p.beginDefinition()} (variables | (LINKAGE {p.linkage()})? function ';' {p.endFunction()})
    | loc
    | pragma
    | target
    ;

// What follows the opcode.
instruction : modifier* (firstOperand (',' operand)*)? ';' {p.instruction()} ;

guard : '@' {p.beginGuard()} ('!' {p.negateGuard()})? NAME {p.guardPredicate()} ;

// A modifier that stands apart from its opcode.
modifier
    : ( WORD | TYPE | OPAQUE | VECTOR | SPACE | MEMORY | CONST | LINKAGE | UNIFIED | ALIAS | FUNC | ENTRY
      ) {p.modifier()}
    ;

targets : (BRANCHTARGETS | CALLTARGETS) {p.beginTargets()} labels (',' labels)* ';' {p.targets()} ;

labels : NAME {p.beginVar()} count? {p.endVar()} ;

// Operands

// Only the first operand may be a sink or a pair.
firstOperand
    : NAME {p.name()} (suffix | pair)?
    | '_' {p.name()} ('|' name {p.pair()})?
    | vectorOperand pair?
    | plainOperand
    ;

operand : NAME {p.name()} suffix? | vectorOperand | plainOperand ;

plainOperand
    : DOTTED {p.dotted()}
    | address
    | INTEGER {p.integer()} operators?
    | SINGLE {p.float()}
    | constantOperand
    ;

// These start as a constant does, but may be a negated register or the list of a call.
constantOperand
    : ('-' | '!') {p.open()} (register {p.unary()} | unary {p.unary()} operators?)
    | ('+' | '~') {p.open()} unary {p.unary()} operators?
    | '(' {p.open()} (cast | (argument (',' argument)*)? ')' {p.list()}) operators?
    | (DOUBLE {p.float()} | WARP_SZ {p.name()}) operators?
    ;

argument : (NAME | '_') {p.name()} | value ;

register : DOTTED {p.dotted()} | NAME {p.name()} selector? ;

suffix : selector | offset | '[' (name offset? | expression) ']' {p.index()} (UNIFIED {p.selector()})? ;

selector : (WORD | TYPE) {p.selector()} ;

offset : '+' expression {p.offset()} ;

pair : '|' (NAME | '_') {p.name()} {p.pair()} ;

vectorOperand : '{' {p.open()} element (',' element)* '}' {p.braces()} ;

element : register | '_' {p.name()} | value ;

address
    : '[' {p.open()} (name (offset | (',' (name | vectorOperand))+)? | expression) ']' {p.address()}
      (UNIFIED {p.selector()})?
    ;

// Constant expressions (manual 4.5.4). The builder applies precedence.

value : SINGLE {p.float()} | expression ;

expression : unary operators? ;

operators
    : {p.beginOperators()} ((OPERATOR | '+' | '-' | '|' | '<' | '>') {p.operator()} unary)+ {p.endOperators()} conditional?
    | conditional
    ;

conditional : '?' {p.open()} value ':' value {p.conditional()} ;

unary : INTEGER {p.integer()} | DOUBLE {p.float()} | WARP_SZ {p.name()} | prefixed | parenthesized ;

prefixed : ('+' | '-' | '!' | '~') {p.open()} unary {p.unary()} ;

parenthesized : '(' {p.open()} (cast | value ')' {p.paren()}) ;

cast : TYPE {p.name()} ')' unary {p.cast()} ;

// Leaves

name : NAME {p.name()} ;

integer : (INTEGER | WARP_SZ) {p.integer()} ;

strings : STRING {p.str()} (',' STRING {p.str()})* ;
