"""Which courses are scored, where their students work, and when they run.

An offering is what is scored. A place is a course in an LMS, which may be renamed, reset or
replaced.

    uses          each place's history, cut into the times that it was used
    matching      which uses bear an offering's code
    recovery      the uses of offerings whose code was gone before it was first read
    recoding      the offerings that the registrar has recoded or dropped
    losses        the offerings whose place has gone
    part_of_term  the offerings to which only the platform gives dates of their own
    links         the period for which a place serves an offering
    catalogue     all of these, in order
"""
