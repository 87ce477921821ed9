"""The kinds of character that a tokeniser tells apart."""

UNSEEN = 0
SPACE = 1
WORD = 2
ALONE = 3
# The rest count as WORD or ALONE, depending on their neighbours.
POINT = 4  # a period or comma, which stays inside a number
DASH = 5  # a hyphen, which stands alone after a digit
EDGE = 6  # punctuation that chrF++ takes off one end of a word
