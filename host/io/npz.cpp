#include "io/npz.hpp"

#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "base/nearest.hpp"
#include "io/npy.hpp"

namespace gantry::io {
namespace {

constexpr std::string_view member_ending = ".npy";
constexpr std::size_t most_per_call = 1 << 30;

// Lets minizip work on our own files, which know about Unicode paths and drafts.
struct Cursor {
    const InputFile* input = nullptr;
    Draft* draft = nullptr;
    std::int64_t position = 0;
    std::exception_ptr failure;  // No exception may pass through minizip.
    std::vector<std::byte> window;
    std::int64_t window_start = 0;

    static Cursor& of(voidpf stream) { return *static_cast<Cursor*>(stream); }

    [[nodiscard]] std::int64_t size() const {
        return input != nullptr ? input->size() : draft->size();
    }

    // minizip reads an archive's directory a byte at a time.
    void read(std::span<std::byte> bytes) {
        constexpr std::int64_t window_bytes = 4096;
        if (std::ssize(bytes) >= window_bytes) {
            input->read_at(position, bytes);
            return;
        }
        if (position < window_start ||
            position + std::ssize(bytes) > window_start + std::ssize(window)) {
            window_start = position;
            window.resize(std::min(window_bytes, size() - position));
            input->read_at(position, window);
        }
        std::copy_n(window.begin() + (position - window_start), bytes.size(), bytes.begin());
    }

    template <typename Transfer>
    uLong advance(uLong count, Transfer transfer) {
        try {
            transfer();
        } catch (...) {
            failure = std::current_exception();
            return 0;
        }
        position += count;
        return count;
    }

    zlib_filefunc64_def functions() {
        zlib_filefunc64_def table{};
        table.opaque = this;
        table.zopen64_file = [](voidpf self, const void*, int) { return self; };
        table.zclose_file = [](voidpf, voidpf) { return 0; };
        table.zerror_file = [](voidpf, voidpf self) { return of(self).failure ? 1 : 0; };
        table.ztell64_file = [](voidpf, voidpf self) -> ZPOS64_T { return of(self).position; };
        table.zseek64_file = [](voidpf, voidpf self, ZPOS64_T offset, int origin) -> long {
            Cursor& cursor = of(self);
            offset += origin == ZLIB_FILEFUNC_SEEK_CUR   ? cursor.position
                      : origin == ZLIB_FILEFUNC_SEEK_END ? cursor.size()
                                                         : 0;
            cursor.position = std::min<ZPOS64_T>(offset, cursor.size());
            return 0;
        };
        table.zread_file = [](voidpf, voidpf self, void* bytes, uLong count) {
            Cursor& cursor = of(self);
            count = std::min<std::int64_t>(count, cursor.size() - cursor.position);
            return cursor.advance(count,
                                  [&] { cursor.read({static_cast<std::byte*>(bytes), count}); });
        };
        table.zwrite_file = [](voidpf, voidpf self, const void* bytes, uLong count) {
            Cursor& cursor = of(self);
            return cursor.advance(count, [&] {
                cursor.draft->write_at(cursor.position,
                                       {static_cast<const std::byte*>(bytes), count});
            });
        };
        return table;
    }
};

using Archive = std::unique_ptr<void, int (*)(void*)>;

// `crc` carried on over `bytes`.
uLong extended_crc(uLong crc, std::span<std::byte> bytes) {
    std::vector<std::pair<uLong, z_off_t>> pieces(bytes.size() / piece_bytes + 1);
    for_each_piece(bytes, [&](std::size_t start, std::span<std::byte> piece) {
        pieces[start / piece_bytes] = {
            crc32(0, reinterpret_cast<const Bytef*>(piece.data()), piece.size()), piece.size()};
    });
    for (const auto& [piece_crc, size] : pieces) {
        crc = crc32_combine(crc, piece_crc, size);
    }
    return crc;
}

// The archive's current member.
class Member final : public ByteStream {
public:
    Member(const InputFile& file, void* archive, const unz_file_info64& info, std::string name)
        : ByteStream(std::move(name), static_cast<std::int64_t>(info.uncompressed_size)),
          file_(file),
          archive_(archive),
          info_(info) {
        if ((info.flag & 1) != 0 || (!stored() && info.compression_method != Z_DEFLATED)) {
            refuse("is encrypted or packed in an unknown way; save it with np.savez");
        }
        const ZPOS64_T most = file.size() * (stored() ? 1 : max_deflate_ratio);
        require_sound(info.uncompressed_size <= most && unzOpenCurrentFile(archive) == UNZ_OK);
        offset_ = static_cast<std::int64_t>(unzGetCurrentFileZStreamPos64(archive));
    }

    void check_sum() const {
        require_sound(left() == 0 &&
                      (stored() ? crc_ == info_.crc : unzCloseCurrentFile(archive_) == UNZ_OK));
    }

private:
    [[nodiscard]] bool stored() const { return info_.compression_method == 0; }

    void fill(std::span<std::byte> bytes) override {
        if (stored()) {
            // Several times faster than minizip, which copies such a member byte by byte.
            file_.read_at(offset_, bytes);
            offset_ += std::ssize(bytes);
            crc_ = extended_crc(crc_, bytes);
            return;
        }
        while (!bytes.empty()) {
            const auto count = static_cast<int>(std::min(bytes.size(), most_per_call));
            require_sound(unzReadCurrentFile(archive_, bytes.data(), count) == count);
            bytes = bytes.subspan(count);
        }
    }

    void require_sound(bool sound) const {
        if (!sound) {
            refuse("the archive is damaged; save it again");
        }
    }

    const InputFile& file_;
    void* archive_;
    unz_file_info64 info_;
    // Only for a stored member.
    std::int64_t offset_ = 0;
    uLong crc_ = 0;
};

std::vector<std::string> keys_of(void* archive) {
    std::vector<std::string> keys;
    std::string name(1024, 0);
    for (int status = unzGoToFirstFile(archive); status == UNZ_OK;
         status = unzGoToNextFile(archive)) {
        unzGetCurrentFileInfo64(archive, nullptr, name.data(), name.size() - 1, nullptr, 0, nullptr,
                                0);
        if (const std::string_view member = name.c_str(); member.ends_with(member_ending)) {
            keys.emplace_back(member.substr(0, member.size() - member_ending.size()));
        }
    }
    return keys;
}

}  // namespace

HostArray read_npz(const InputFile& file, const std::optional<std::string>& key,
                   const std::string& usual_key) {
    Cursor cursor{.input = &file};
    zlib_filefunc64_def functions = cursor.functions();
    const Archive archive(unzOpen2_64("", &functions), unzClose);
    if (!archive) {
        file.refuse("is not a .npz archive, or is cut short");
    }
    const auto locate = [&](const std::string& name) {
        return unzLocateFile(archive.get(), text(name, member_ending).c_str(), 1) == UNZ_OK;
    };
    std::string wanted = key.value_or(usual_key);
    if (!locate(wanted)) {
        const std::vector<std::string> keys = keys_of(archive.get());
        if (!key && keys.size() == 1 && locate(keys[0])) {
            wanted = keys[0];
        } else {
            file.refuse("has no array \"", wanted, "\" (name one with \"key\"); ",
                        suggestion(wanted, {keys.begin(), keys.end()}));
        }
    }
    unz_file_info64 info{};
    unzGetCurrentFileInfo64(archive.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0);
    Member member(file, archive.get(), info, text(file.name(), ": ", wanted));
    HostArray array = read_npy(member);
    member.check_sum();
    return array;
}

void write_npz(Draft& draft, const std::vector<NamedArray>& arrays) {
    Cursor cursor{.draft = &draft};
    const auto check = [&](int status) {
        if (cursor.failure) {
            std::rethrow_exception(cursor.failure);
        }
        if (status != ZIP_OK) {
            fail(Fault::run_failed, "cannot write a .npz archive: error ", status);
        }
    };
    zlib_filefunc64_def functions = cursor.functions();
    Archive archive(zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions),
                    [](void* open) { return zipClose(open, nullptr); });
    const auto append = [&](std::span<const std::byte> bytes) {
        while (!bytes.empty()) {
            const std::size_t count = std::min(bytes.size(), most_per_call);
            check(zipWriteInFileInZip(archive.get(), bytes.data(), count));
            bytes = bytes.subspan(count);
        }
    };
    // A fixed date, so that equal arrays give equal files.
    zip_fileinfo info{};
    info.tmz_date.tm_mday = 1;
    info.tmz_date.tm_year = 1980;
    constexpr uLong utf8_names = 1 << 11;
    for (const auto& [name, array] : arrays) {
        // Level 0 copies whole blocks, where a stored member would be copied byte by byte.
        check(zipOpenNewFileInZip4_64(archive.get(), text(name, member_ending).c_str(), &info,
                                      nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED, /*level=*/0,
                                      /*raw=*/0, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY,
                                      nullptr, 0, 0, utf8_names, /*zip64=*/1));
        // With the archive's own records: ext4 is slow to rename a file that outgrew its room.
        draft.reserve(array->bytes() + array->bytes() / 4096 + 4096);
        const std::string header = npy_header(*array);
        append(std::as_bytes(std::span(header)));
        append(array->elements<const std::byte>());
        check(zipCloseFileInZip(archive.get()));
    }
    check(zipClose(archive.release(), nullptr));
}

}  // namespace gantry::io
