// The shell's feedback mode. jshell defines its own modes only after it has read this file, so
// this one cannot start as a copy of "normal". /help /set format explains the selectors.
/set mode balboa -quiet
/set prompt balboa "%njshell> " "   ...> "
/set format balboa pre "|  "
/set format balboa post "%n"
/set format balboa errorpre "|  "
/set format balboa errorpost "%n"
/set format balboa errorline "{post}{pre}    {err}"

// Values print whole. Each starts a line of its own, so that the rows of a matrix line up.
/set truncation balboa 2147483647
/set format balboa display "{name} ==>{post}{value}{post}" expression,varvalue,assignment,varinit,vardecl-added,modified,replaced-ok-primary

// A declaration is quiet, unless it cannot be used yet or has cost a variable its value.
/set format balboa needs " its errors are mended:{errors}" unresolved0
/set format balboa needs "{unresolved} is declared" unresolved1-error0
/set format balboa needs "{unresolved} are declared" unresolved2-error0
/set format balboa needs "{unresolved} can be found and its errors are mended:{errors}" unresolved1,unresolved2-error1,error2
/set format balboa display "{pre}{name} cannot be used until{needs}{post}" added,modified,replaced,used-defined,notdefined
/set format balboa display "{pre}{name} was reset to null{post}" varinit,vardecl-replaced-ok-update
/set format balboa display "{pre}dropped {name}{post}" dropped-primary
