// Replaces the C library's header, whose failed assertions would abort the notebook.
// Like that one it has no include guard, so that NDEBUG is looked at anew.
#undef assert
#if defined(SW_USER_CODE) && !defined(NDEBUG)
#define assert(...) \
  ((__VA_ARGS__) ? void(0) : ::sw::detail::sw_fail_assertion(#__VA_ARGS__))
#else
#define assert(...) void(0)
#endif
