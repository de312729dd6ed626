"""The regime check: is the speech in the range of matched humans?"""
