"""The words by which researchers mark an answer as right or wrong, in lower case."""

WORDS_FOR_CORRECT = (
    "1 true t yes y c correct right richtig goed correcto corretto correto vrai wahr waar".split()
)
WORDS_FOR_WRONG = (
    "0 false f no n e i incorrect wrong error falsch fout incorrecto errato faux onwaar".split()
)
