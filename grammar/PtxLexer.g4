// The tokens of PTX (manual, chapter 4).
//
// Input is bytes, not code points. No rule may be non-greedy or recursive,
// because internal/dfagen turns this grammar into one DFA.
lexer grammar PtxLexer;

// Module directives. ptxas takes .version only with its number on the same line.
VERSION      : '.version' [ \t]+ Digit+ '.' Digit+ ;
TARGET       : '.target' ;
ADDRESS_SIZE : '.address_size' ;
ALIAS        : '.alias' ;
PRAGMA       : '.pragma' ;

// Debug directives.
FILE          : '.file' ;
LOC           : '.loc' ;
SECTION       : '.section' ;
FUNCTION_NAME : 'function_name' ;
INLINED_AT    : 'inlined_at' ;
DWARF         : '@@DWARF' Line ;

// Declarations.
LINKAGE   : '.visible' | '.extern' | '.weak' | '.common' ;
SPACE     : '.reg' | '.param' | '.tex' ;
MEMORY    : '.global' | '.shared' | '.local' ;
CONST     : '.const' ;
ALIGN     : '.align' ;
ATTRIBUTE : '.attribute' ;
MANAGED   : '.managed' ;
UNIFIED   : '.unified' ;
PTR       : '.ptr' ;
VECTOR    : '.v2' | '.v4' ;
OPAQUE    : '.texref' | '.samplerref' | '.surfref' ;
TYPE      : '.' [bus] ('8' | '16' | '32' | '64') | '.b128' | '.f16' | '.f16x2' | '.f32' | '.f64' | '.pred' ;

// Functions. Their directives are grouped by what follows them.
ENTRY          : '.entry' ;
FUNC           : '.func' ;
CALLPROTOTYPE  : '.callprototype' ;
CALLTARGETS    : '.calltargets' ;
BRANCHTARGETS  : '.branchtargets' ;
KERNEL_FLAG    : '.explicitcluster' | '.blocksareclusters' ;
KERNEL_COUNT   : '.maxnreg' | '.local_maxnreg' | '.minnctapersm' | '.maxnctapersm' | '.maxclusterrank' ;
KERNEL_EXTENT  : '.maxntid' | '.reqntid' | '.reqnctapercluster' ;
NORETURN       : '.noreturn' ;
FUNCTION_COUNT : '.abi_preserve' | '.abi_preserve_control' ;

// Literals.
INTEGER : ([1-9] Digit* | '0' [0-7]* | '0' [xX] Hex+ | '0' [bB] [01]+) 'U'? ;
SINGLE  : '0' [fF] Hex8 ;
DOUBLE  : '0' [dD] Hex8 Hex8 | (Digit+ '.' Digit* | '.' Digit+) Exponent? | Digit+ Exponent ;
STRING  : '"' ~'"'* '"' ; // not even a backslash hides a quote from ptxas

// Names. No opcode is listed: "ld.global.u32" is one DOTTED token, as is "%tid.x".
SINK    : '_' ;
WARP_SZ : 'WARP_SZ' ;
NAME    : Name ;
DOTTED  : Name Word+ ;
WORD    : Word ;

COMMA     : ',' ;
SEMICOLON : ';' ;
COLON     : ':' ;
AT        : '@' ;
ASSIGN    : '=' ;
LPAREN    : '(' ;
RPAREN    : ')' ;
LBRACKET  : '[' ;
RBRACKET  : ']' ;
LBRACE    : '{' ;
RBRACE    : '}' ;
QUESTION  : '?' ;
PLUS      : '+' ;
MINUS     : '-' ;
BANG      : '!' ;
TILDE     : '~' ;
PIPE      : '|' ;
LESS      : '<' ;
GREATER   : '>' ;
OPERATOR  : [*/%&^] | '<<' | '>>' | '<=' | '>=' | '==' | '!=' | '&&' | '||' ;

// What the parser never sees. The scanner keeps all but BLANK for the formatter.
BLANK         : [ \t\r\n\f\u000B]+                           -> channel(HIDDEN) ;
LINE_COMMENT  : '//' Line                                    -> channel(HIDDEN) ;
BLOCK_COMMENT : CommentBody '*'+ '/'                         -> channel(HIDDEN) ;
LINE_MARKER   : '#' [ \t]* 'line'? [ \t]* Digit+ [ \t]+ '"' Line -> channel(HIDDEN) ;
BANNER        : Member? 'Fatbin ' [a-z]+ ' code:' End '='+ (End [a-zA-Z] Line)* -> channel(HIDDEN) ;

// Tokens that no rule takes. They are here so that the error can name its cause.
OPEN_COMMENT : CommentBody '*'* ;
PREPROCESSOR : '#' [ \t]* [a-z] ('\\' End | ~[\r\n])* ;
BAD_NUMBER   : Digit Follow* ;
STRAY        : . ;

fragment Digit       : [0-9] ;
fragment Hex         : [0-9a-fA-F] ;
fragment Hex8        : Hex Hex Hex Hex Hex Hex Hex Hex ;
fragment Exponent    : [eE] [+\-]? Digit+ ;
fragment Follow      : [a-zA-Z0-9_$] ;
fragment Name        : [a-zA-Z] Follow* | [_$%] Follow+ ;
fragment Word        : '.' Follow+ ('::' Follow+)* ;
fragment Line        : ~[\r\n]* ;
fragment End         : '\r\n' | '\r' | '\n' ;
fragment CommentBody : '/*' (~'*' | '*'+ ~[*/])* ;
fragment Piece       : ' ' ~[ \r\n]+ ;
fragment Member      : 'member' Piece Piece? Piece? Piece? ':' End+ ;
