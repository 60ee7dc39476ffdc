"""Snippets: the start of each mail, as a page of search results prints it, with no headers and some damage.

All that is known of them is here, except for the words by which each sender's begin, which its dialect declares.
"""
